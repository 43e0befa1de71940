/** The agent's side of host/helper: the part of a site agent that stays root, and the inspectors that it starts. */
import { spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { loadChannels, type Channel } from './channel.ts';
import { nativePath } from './paths.ts';

/** As in host/helper/main.c and inspector.c. */
const HELPER = { startForPeer: 0, startForAll: 1 };
// oxfmt-ignore
const INSPECTOR = {
  addPeer: 0, addNext: 1, forget: 2, readFile: 3, readLink: 4, listSockets: 5, readMemory: 6, exitStatus: 7, takeStack: 8, findLines: 9,
  takePythonStack: 10,
  readChildCall: 11,
  findSymbols: 12, readSource: 13,
};

/** The first line of `errors` is the tool's name. */
export interface ToolPipes {
  output: Socket;
  errors: Socket;
}

/** A rank, as its own user can see it. Each gives nothing for a failure. Names are under its folder in /proc. */
export interface InspectedProcess {
  readFile(name: string): string | undefined;
  readLink(name: string): string | undefined;
  /** Where its descriptors of sockets lead. */
  listSockets(): string[] | undefined;
  readMemory(address: bigint, length: number): Buffer | undefined;
  /** The `syscall` file of a thread of one of its descendants. */
  readChildCall(tid: number): string | undefined;
  /** As waitpid gives it, and only once. */
  exitStatus(): number | undefined;
  takeStack(): ToolPipes | undefined;
  takePythonStack(): ToolPipes | undefined;
  /** Runs addr2line on a file that was in its `maps`, for return addresses as offsets from `base`. */
  findLines(file: string, base: bigint, offsets: bigint[]): ToolPipes | undefined;
  /** The same with eu-addr2line. */
  findSymbols(file: string, base: bigint, offsets: bigint[]): ToolPipes | undefined;
  /** Of the frame whose path ends so. `code` is a native frame's return address. host/helper/source.h has the output's form. */
  readSource(
    pathEnd: string,
    line: number,
    code?: { file: string; base: bigint; offset: bigint },
  ): ToolPipes | undefined;
  forget(): void;
}

export interface Inspector {
  readonly uid: number;
  readonly gid: number;
  readonly isClosed: boolean;
  /** Nothing unless the connection's peer is this user's, and holds a segment. */
  addPeer(connection: number): InspectedProcess | undefined;
  /** The next of the user's ranks that it does not know. The segment's descriptor is the caller's to close. */
  addNext(): { pid: number; segment: number; inspected: InspectedProcess } | undefined;
  close(): void;
}

export interface Helper {
  startForPeer(connection: number): Inspector | undefined;
  /** One for each user who has a process. */
  startForAll(): Generator<Inspector>;
}

/** Call it as root. The helper ends with this process. */
export function startHelper(nativeFolder: string, agentUid: number, onExit: () => void): Helper {
  const channels = loadChannels(nativeFolder);
  const [own, theirs] = channels.pair();
  spawn(nativePath(nativeFolder, 'rankwatch-helper'), [String(agentUid)], {
    stdio: ['ignore', 'ignore', 'inherit', theirs],
    env: {},
    // A Ctrl-C in the middle of a stack could leave its rank stopped.
    detached: true,
  })
    .on('error', onExit)
    .on('exit', onExit)
    .unref();
  closeSync(theirs);
  const helper = channels.open(own);

  function* start(code: number, fds: number[]): Generator<Inspector> {
    const [fd] = helper.ask({ code, fds })?.fds ?? [];
    const announcements = fd === undefined ? undefined : channels.open(fd);
    try {
      for (let next; (next = announcements?.receive());) {
        const [uid = 0, gid = 0] = new Uint32Array(Uint8Array.from(next.body).buffer);
        if (next.fds[0] !== undefined) yield inspectorOn(channels.open(next.fds[0]), uid, gid);
      }
    } finally {
      announcements?.close();
    }
  }
  return {
    startForPeer(connection) {
      const [inspector] = start(HELPER.startForPeer, [connection]);
      return inspector;
    },
    startForAll: () => start(HELPER.startForAll, []),
  };
}

function inspectorOn(channel: Channel, uid: number, gid: number): Inspector {
  return {
    uid,
    gid,
    get isClosed() {
      return channel.isClosed;
    },
    addPeer(connection) {
      const answer = channel.ask({ code: INSPECTOR.addPeer, fds: [connection] });
      answer?.fds.forEach(closeSync);
      return answer && inspectedOn(channel, answer.rank);
    },
    addNext() {
      const { code: pid = 0, rank = 0, fds: [segment] = [] } = channel.ask({ code: INSPECTOR.addNext }) ?? {};
      return segment === undefined ? undefined : { pid, segment, inspected: inspectedOn(channel, rank) };
    },
    close: () => channel.close(),
  };
}

function inspectedOn(channel: Channel, rank: number): InspectedProcess {
  let isForgotten = false;
  // Its number goes to the next rank.
  const ask = (code: number, body: string | ArrayBuffer = ''): ReturnType<Channel['ask']> =>
    isForgotten
      ? undefined
      : channel.ask({ code, rank, body: typeof body === 'string' ? Buffer.from(body) : Buffer.from(body) });
  function run(code: number, body?: string): ToolPipes | undefined {
    const [output, errors] = ask(code, body)?.fds.map((fd) => new Socket({ fd, writable: false })) ?? [];
    return output && errors && { output, errors };
  }
  const lookUp = (code: number) => (file: string, base: bigint, offsets: bigint[]) =>
    run(code, [file, ...[base, ...offsets].map((each) => each.toString(16))].join('\n'));
  return {
    readFile: (name) => ask(INSPECTOR.readFile, name)?.body.toString(),
    readLink: (name) => ask(INSPECTOR.readLink, name)?.body.toString(),
    listSockets: () => ask(INSPECTOR.listSockets)?.body.toString().trim().split(' '),
    readMemory: (address, length) =>
      ask(INSPECTOR.readMemory, BigUint64Array.of(address, BigInt(length)).buffer)?.body,
    readChildCall: (tid) => ask(INSPECTOR.readChildCall, String(tid))?.body.toString(),
    exitStatus: () => ask(INSPECTOR.exitStatus)?.code,
    takeStack: () => run(INSPECTOR.takeStack),
    takePythonStack: () => run(INSPECTOR.takePythonStack),
    findLines: lookUp(INSPECTOR.findLines),
    findSymbols: lookUp(INSPECTOR.findSymbols),
    readSource(pathEnd, line, code) {
      const address = code ? [code.file, code.base.toString(16), code.offset.toString(16)] : [];
      return run(INSPECTOR.readSource, [line, pathEnd, ...address].join('\n'));
    },
    forget() {
      ask(INSPECTOR.forget);
      isForgotten = true;
    },
  };
}
