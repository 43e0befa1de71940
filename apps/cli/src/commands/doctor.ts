import { hostname } from 'node:os';
import { checkHost, isAgentListening, ok, problem, siteFolder, type Check } from '@rankwatch/agent';
import { messageOf, principalSchema, PROTOCOL, codeOf, RankwatchError } from '@rankwatch/core';
import * as z from 'zod';
import { requestHub, type HubAnswer } from '../hubs/request.ts';
import { checkSite } from '../doctor/site-checks.ts';
import type { TestJobPlace } from '../doctor/test-job.ts';
import { locateHub, type HubChoice } from '../hubs/discovery.ts';
import { nativeFolder } from '../runtime/installation.ts';
import { print, printJson } from '../output/say.ts';

const HUB_TIMEOUT_MS = 5000;

export interface DoctorOptions extends HubChoice, TestJobPlace {
  name?: string;
  site?: boolean;
  json?: boolean;
}

/** Resolves to the exit status, which is 1 only for a problem. */
export async function doctor(options: DoctorOptions): Promise<number> {
  const host = options.name ?? hostname();
  if (!options.site && (options.partition ?? options.nodelist) !== undefined)
    throw new RankwatchError('usage', '--partition and --nodelist are for the test job of --site');
  const checks: Check[] = [];
  for await (const check of options.site ? checkSite(options) : checkOwnUse(options, host)) {
    checks.push(check);
    if (!options.json) print(...linesOf(check));
    if (options.site && check.status === 'problem') break;
  }
  const isWell = checks.every(({ status }) => status !== 'problem');
  if (options.json) printJson({ schemaVersion: 1, host, ok: isWell, checks });
  return isWell ? 0 : 1;
}

async function* checkOwnUse(options: HubChoice, host: string): AsyncGenerator<Check> {
  yield* await checkHost(nativeFolder);
  yield { name: 'hub', ...(await checkHub(options, host)) };
  if (await isAgentListening(siteFolder()))
    yield { name: 'site agent', ...ok('one listens here; `rankwatch doctor --site` checks the whole chain') };
}

function linesOf({ name, status, found, fix }: Check): string[] {
  return [
    `${(status === 'ok' ? status : status.toUpperCase()).padEnd(9)}${name.padEnd(15)}${found}`,
    ...(fix ? [`${' '.repeat(24)}Fix: ${fix}`] : []),
  ];
}

async function checkHub(choice: HubChoice, host: string): Promise<Omit<Check, 'name'>> {
  const newToken = `On the hub's host: rankwatch token create ${host} --role agent`;
  let address;
  try {
    address = locateHub(choice);
  } catch (error) {
    return problem(messageOf(error), newToken);
  }
  if (!address) return ok('none is named or runs here; `watch` and `bench` need none');
  const { url, token } = address;
  const get = (route: string): Promise<HubAnswer> => requestHub({ url: url + route, token }, HUB_TIMEOUT_MS);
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
    return ok(`${url} accepts ${who.person} as ${who.role}`);
  } catch (error) {
    const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
    const fix = /CERT|UNABLE_TO_VERIFY/.test(String(codeOf(error)))
      ? "Name the certificate's authority in NODE_EXTRA_CA_CERTS, and use a name that it was issued for."
      : 'Start the hub with --listen, and open its port to this host.';
    return problem(`cannot reach ${url}: ${cause}`, fix);
  }
}
