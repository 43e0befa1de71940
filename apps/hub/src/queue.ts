export type Queue = <Result>(work: () => Result | Promise<Result>) => Promise<Result>;

/** Runs each piece of work once the one before has settled. Work must not wait for its own queue. */
export function createQueue(): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}
