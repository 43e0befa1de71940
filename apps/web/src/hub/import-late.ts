/** Code that is fetched when it is first needed comes from the hub too, and a browser never tries a failed import again. */
import { ASK_AGAIN_AFTER_MS, onReconnected, useConnection } from './connection.ts';

function untilConnected(): Promise<void> {
  return new Promise((resolve) => {
    if (useConnection.getState().lostAt === null) return resolve();
    const stop = useConnection.subscribe(({ lostAt }) => {
      if (lostAt !== null) return;
      stop();
      resolve();
    });
  });
}

const isHubUp = (): Promise<boolean> =>
  fetch(new URL('logo.svg', document.baseURI), { cache: 'no-store' }).then(
    ({ status }) => status < 500,
    () => false,
  );

/** Waits for the hub. If that goes away before the code has come, the page is loaded again once it is back. */
export async function importLate<Module>(load: () => Promise<Module>): Promise<Module> {
  await untilConnected();
  const stop = onReconnected(() => location.reload());
  try {
    return await load();
  } catch (error) {
    if (await isHubUp()) throw error;
    do await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_AFTER_MS));
    while (!(await isHubUp()));
    location.reload();
    return await new Promise(() => {});
  } finally {
    stop();
  }
}
