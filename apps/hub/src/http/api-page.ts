/** docs/api.md, from the routers' and the routes' own definitions. */
import { formatCount, TOKEN_HEADER } from '@rankwatch/core';
import * as z from 'zod';
import { RATE_LIMITS } from './access.ts';
import { describeFields, type Field } from './input-fields.ts';
import type { ServedRoute } from './route-info.ts';
import { appRouter } from './router.ts';
import { ROLES } from './trpc.ts';

const INTRODUCTION = `# The API

<!-- Written by scripts/docs from the API's definitions. Change those, not this page. -->

A hub serves JSON over HTTP with [tRPC](https://trpc.io). A new release may add procedures and fields, but never renames or removes one.
Send a [token](commands.md#rankwatch-token-create) as \`Authorization: Bearer TOKEN\`, or in \`${TOKEN_HEADER}\` behind a portal.

- A **query** is a GET, with its input as JSON in the parameter \`input\`.
- A **mutation** is a POST, with its input as the body.
- A **subscription** uses the websocket at \`/trpc\`, and sends again after each change. A slow client gets the latest state, not a backlog.
  Where it sends \`changes\`, the first message has every field, and later ones only those that changed.

\`\`\`sh
curl -G -H "Authorization: Bearer $RANKWATCH_TOKEN" --data-urlencode 'input={"limit":5}' http://127.0.0.1:7420/trpc/runs.list
curl -H "Authorization: Bearer $RANKWATCH_TOKEN" --json '{"id":"k7m2q9x4ab"}' http://127.0.0.1:7420/trpc/runs.stop
\`\`\`

The answer is in \`result.data\`, and the reason for a refusal in \`error.message\`. A token may make ${formatCount(RATE_LIMITS.perToken)} requests a minute, and an
address may fail to sign in ${formatCount(RATE_LIMITS.failuresPerAddress)} times a minute. Past that, the answer is 429.`;

const definitionSchema = z.object({
  type: z.string(),
  inputs: z.array(z.instanceof(z.ZodType)),
  meta: z.object({ role: z.string(), about: z.string(), input: z.instanceof(z.ZodType).optional() }),
});

interface Procedure {
  name: string;
  type: string;
  role: string;
  about: string;
  /** More than one where it takes either. */
  inputs: Field[][];
}

/** Throws for a procedure or a route that does not say what it does. */
export function apiPage(routes: readonly ServedRoute[]): string {
  const procedures = listProcedures();
  const explained = new Map(
    procedures.flatMap(({ inputs }) =>
      inputs
        .flat()
        .flatMap((field) => (field.about ? [[`${field.name} ${field.about}`, field] as const] : [])),
    ),
  );
  const groups = [...new Set(procedures.map(({ name }) => name.replace(/\..*/, '')))].toSorted();
  const blocks = [
    INTRODUCTION,
    '## Roles',
    table(['Role', 'Who may call'], Object.entries(ROLES)),
    '## Input fields',
    'A field with `?` or with a default may be left out. `since`, `before` and `at` are in milliseconds since 1970; where `since` takes a string, that is as for `--since`. These fields are given below by name alone:',
    table(
      ['Field', 'Type', 'Meaning'],
      [...explained.values()].map(({ name, type, about = '' }) => [`\`${name}\``, type, about]),
    ),
    ...groups.flatMap((group) => [
      `## ${group}`,
      table(
        ['Procedure', 'Role', 'Input', 'What it does and returns'],
        procedures
          .filter(({ name }) => name.startsWith(`${group}.`))
          .map((each) => [`\`${each.name}\` ${each.type}`, each.role, inputOf(each, procedures), each.about]),
      ),
    ]),
    '## HTTP routes',
    'The reason for a refusal is in `error`, or in `error.message` where the token itself is refused. Any other path is a page or a file of the dashboard.',
    table(
      ['Route', 'Token', 'Input', 'What it does and returns'],
      routes.filter(({ url }) => url !== '/trpc/:path').map(routeRow),
    ),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function listProcedures(): Procedure[] {
  /* oxlint-disable no-underscore-dangle -- tRPC lists them nowhere else. */
  return Object.entries(appRouter._def.procedures).map(([name, procedure]) => {
    const definition = definitionSchema.safeParse(Reflect.get(procedure, '_def')).data;
    if (!definition) throw new Error(`${name} needs .meta({ about }), which says what it does and returns`);
    const { type, inputs, meta } = definition;
    const schema = meta.input ?? inputs[0];
    return { name, type, role: meta.role, about: meta.about, inputs: schema ? describeFields(schema) : [] };
  });
  /* oxlint-enable no-underscore-dangle */
}

/** A long list of fields is given once. */
const REPEATED_UP_TO = 4;

function inputOf(procedure: Procedure, all: Procedure[]): string {
  const text = listFields(procedure.inputs);
  const first = all.find(({ inputs }) => listFields(inputs) === text) ?? procedure;
  return first !== procedure && procedure.inputs.flat().length > REPEATED_UP_TO
    ? `As \`${first.name}\``
    : text;
}

function listFields(inputs: Field[][]): string {
  const textOf = ({ name, type, isOptional, byDefault, about }: Field): string =>
    `\`${name}${isOptional && byDefault === undefined ? '?' : ''}\`${about ? '' : ` ${type}`}${byDefault === undefined ? '' : ` = ${byDefault}`}`;
  return inputs.map((fields) => fields.map(textOf).join('; ')).join('; **or** ');
}

function routeRow({ method, url, info }: ServedRoute): string[] {
  if (!info) throw new Error(`${method} ${url} needs described({ role, about })`);
  return [
    `\`${method} ${url}\``,
    info.role,
    info.input ? listFields(describeFields(info.input)) : '',
    info.about,
  ];
}

function table(headings: string[], rows: string[][]): string {
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
