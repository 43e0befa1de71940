/**
 * The files through which an agent and the `watch` that it launched talk. Files outlast a restart of either, and reach a
 * compute node that can reach no hub.
 */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { open, readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import {
  joinKeySchema,
  launchSpecSchema,
  parseAs,
  readEvents,
  runMetaSchema,
  stepRanksSchema,
  type RunEvent,
} from '@rankwatch/core';

const orderSchema = z.object({ meta: runMetaSchema, spec: launchSpecSchema });
export type LaunchOrder = z.infer<typeof orderSchema>;

const ORDER = 'order.json';
const LOG = 'run.rankwatch';

/** The small files, each replaced whole. */
const FILES = {
  /** What finds the started `watch` again. */
  handle: z.string().regex(/^\d+( \d+|;[\w.-]+)?$/),
  /** What the hub's viewers ask of the run. Stacks are taken once for each `askedAt`. */
  requests: z.object({
    focus: z.array(stepRanksSchema),
    stacks: stepRanksSchema.extend({ askedAt: z.number() }).nullable(),
  }),
  /** The run's own key, from which the agent makes those of the hosts that ask to join. */
  key: joinKeySchema,
};
type Contents<Name extends keyof typeof FILES> = z.infer<(typeof FILES)[Name]>;
export type ViewerRequests = Contents<'requests'>;

export class LaunchFolder {
  readonly path: string;
  readonly logFile: string;
  #tail = { inode: 0, offset: 0 };

  constructor(folder: string) {
    this.path = folder;
    this.logFile = path.join(folder, LOG);
  }

  /** Only one agent can make the folder, which is what keeps a launch from being carried out twice. */
  create(order?: LaunchOrder): void {
    mkdirSync(this.path, { mode: 0o700 });
    if (order) writeFileSync(path.join(this.path, ORDER), JSON.stringify(order));
  }

  readOrder(): LaunchOrder {
    return parseAs(orderSchema, JSON.parse(readFileSync(path.join(this.path, ORDER), 'utf8')), 'the order');
  }

  /** NFS trusts its cache of a folder until the folder is opened. */
  async list(): Promise<string[]> {
    return await readdir(this.path).catch(() => []);
  }

  async hasOrder(): Promise<boolean> {
    return (await this.list()).includes(ORDER);
  }

  async withdrawOrder(): Promise<void> {
    await rm(path.join(this.path, ORDER), { force: true });
  }

  write<Name extends keyof typeof FILES>(name: Name, value: Contents<Name>): void {
    const [file, draft] = [path.join(this.path, name), path.join(this.path, `${name}.${process.pid}`)];
    writeFileSync(draft, typeof value === 'string' ? value : JSON.stringify(value), { mode: 0o600 });
    renameSync(draft, file);
  }

  async read<Name extends keyof typeof FILES>(name: Name): Promise<Contents<Name> | undefined>;
  async read(name: keyof typeof FILES): Promise<unknown> {
    try {
      if (!(await this.list()).includes(name)) return undefined;
      const text = await readFile(path.join(this.path, name), 'utf8');
      return FILES[name].parse(name === 'handle' ? text : JSON.parse(text));
    } catch {
      return undefined;
    }
  }

  /** The events that the log has gained. A part that cannot be read yet, as on NFS, is read again next time. */
  async readLog(): Promise<RunEvent[]> {
    const file = (await this.list()).includes(LOG)
      ? await open(this.logFile).catch(() => undefined)
      : undefined;
    if (!file) return [];
    try {
      const { ino: inode, size } = await file.stat();
      const offset = inode === this.#tail.inode && size >= this.#tail.offset ? this.#tail.offset : 0;
      const { buffer, bytesRead } = await file.read(Buffer.alloc(size - offset), 0, size - offset, offset);
      const length = buffer.subarray(0, bytesRead).lastIndexOf('\n') + 1;
      const events = [
        ...readEvents(buffer.toString('utf8', offset === 0 ? buffer.indexOf('\n') + 1 : 0, length)),
      ];
      this.#tail = { inode, offset: offset + length };
      return events;
    } catch {
      return [];
    } finally {
      await file.close();
    }
  }
}
