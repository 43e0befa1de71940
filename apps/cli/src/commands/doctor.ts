import { hostname } from 'node:os';
import { checkHost, type Check } from '@rankwatch/agent';
import { messageOf, principalSchema, PROTOCOL, codeOf } from '@rankwatch/core';
import * as z from 'zod';
import { requestHub, type HubAnswer } from '../hubs/request.ts';
import { locateHub, type HubChoice } from '../hubs/discovery.ts';
import { nativeFolder } from '../runtime/installation.ts';
import { print, printJson } from '../output/say.ts';

const HUB_TIMEOUT_MS = 5000;

export interface DoctorOptions extends HubChoice {
  name?: string;
  json?: boolean;
}

/** Resolves to the exit status, which is 1 only for a problem. */
export async function doctor(options: DoctorOptions): Promise<number> {
  const host = options.name ?? hostname();
  const checks = [...(await checkHost(nativeFolder)), { name: 'hub', ...(await checkHub(options, host)) }];
  const ok = checks.every(({ status }) => status !== 'problem');
  if (options.json) printJson({ schemaVersion: 1, host, ok, checks });
  else print(...checks.flatMap(linesOf));
  return ok ? 0 : 1;
}

function linesOf({ name, status, found, fix }: Check): string[] {
  return [
    `${(status === 'ok' ? status : status.toUpperCase()).padEnd(9)}${name.padEnd(15)}${found}`,
    ...(fix ? [`${' '.repeat(24)}Fix: ${fix}`] : []),
  ];
}

async function checkHub(choice: HubChoice, host: string): Promise<Omit<Check, 'name'>> {
  const problem = (found: string, fix: string): Omit<Check, 'name'> => ({ status: 'problem', found, fix });
  const newToken = `On the hub's host: rankwatch token create ${host} --role agent`;
  let address;
  try {
    address = locateHub(choice);
  } catch (error) {
    return problem(messageOf(error), newToken);
  }
  if (!address)
    return { status: 'ok', found: 'none is named or runs here; `watch` and `bench` need none', fix: null };
  const { url, token } = address;
  const get = (route: string): Promise<HubAnswer> => requestHub(url + route, token, HUB_TIMEOUT_MS);
  try {
    const answer = await get('/whoami');
    if (answer.status === 401) return problem(`${url} does not accept the token`, newToken);
    if (answer.status === 403)
      return problem(
        `${url} does not answer to that name`,
        'Start the hub with --allow-host or --public-url.',
      );
    const who = principalSchema
      .extend({ protocol: z.number(), oldestProtocol: z.number().optional() })
      .safeParse(await answer.json().catch(() => null)).data;
    if (!who)
      return problem(
        `${url} answers ${answer.status}, and not as a hub`,
        'Check the port, and the base path.',
      );
    if (who.protocol < PROTOCOL.oldest || (who.oldestProtocol ?? who.protocol) > PROTOCOL.newest)
      return problem(
        `${url} speaks protocol ${who.protocol}, and this host ${PROTOCOL.newest}`,
        `Upgrade ${who.protocol > PROTOCOL.newest ? 'this host' : 'the hub'}.`,
      );
    if (who.role === 'agent' && who.person !== host)
      return problem(`the token is that of ${who.person}, not ${host}`, newToken);
    if (!(await get('/healthz')).ok)
      return problem(
        `${url} cannot store runs`,
        "Free some space in its data folder; the hub's log names the cause.",
      );
    return { status: 'ok', found: `${url} accepts ${who.person} as ${who.role}`, fix: null };
  } catch (error) {
    const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
    const fix = /CERT|UNABLE_TO_VERIFY/.test(String(codeOf(error)))
      ? "Name the certificate's authority in NODE_EXTRA_CA_CERTS, and use a name that it was issued for."
      : 'Start the hub with --listen, and open its port to this host.';
    return problem(`cannot reach ${url}: ${cause}`, fix);
  }
}
