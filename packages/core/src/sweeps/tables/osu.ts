import {
  decimalIn,
  listOf,
  slugOf,
  unless,
  wholeIn,
  type Dialect,
  type Figure,
  type Header,
} from './dialect.ts';

const NAMES = new Map([
  ['bi-directional-bandwidth', 'bibandwidth'],
  ['multiple-bandwidth-message-rate', 'message-rate'],
  ['barrier-latency', 'barrier'],
  ['broadcast-latency', 'bcast'],
  ['allreduce-latency', 'allreduce'],
  ['all-to-all-personalized-exchange-latency', 'alltoall'],
]);

const PROGRAMS = new Map([
  ['bw', 'bandwidth'],
  ['bibw', 'bibandwidth'],
  ['mbw-mr', 'message-rate'],
]);

/** `osu_bw` and `bandwidth` are one test. */
export function nameOsuProgram(program: string): string {
  const slug = slugOf(program).replace(/^osu-/, '');
  return PROGRAMS.get(slug) ?? slug;
}

const TITLE = /^# OSU (?:MPI(?:-(\w+))? ?)?(.{0,100}?)(?: Test)?(?: v(\d[\d.]*).*)?$/;
/** The lines of a heading. Each named group is a field of `Heading`. */
const FACTS = [
  /^# Datatype: (?<datatype>\w{1,40})/,
  /^# \[ pairs: (?<pairs>\d{1,9})(?: \] \[ window size: (?<window>\w{1,9}))?/,
  /^# Window creation: (?<creation>\S{1,40})/,
  /^# Synchronization: (?<synchronization>\S{1,40})/,
  /^# (?:Send Buffer|Rank 0 Memory) on \w+ \((?<from>\w\w?)\) and .* \((?<to>\w\w?)\)/,
  /^# (?<profile>Uni-directional Bandwidth|Message Rate Profile)/,
];
/** These two come before the title. */
const WORKERS = /^# Number of (?:(Sender|Receiver) threads|forked processes in (sender|receiver)): (\d{1,9})/;

type Heading = Partial<
  Record<
    | 'test'
    | 'accelerator'
    | 'version'
    | 'datatype'
    | 'pairs'
    | 'window'
    | 'creation'
    | 'synchronization'
    | 'from'
    | 'to'
    | 'profile'
    | 'sender'
    | 'receiver',
    string | undefined
  >
>;

/** OSU Micro-Benchmarks 5 to 7. Its megabyte is 10^6 bytes. */
export function followOsu(): Dialect {
  let heading: Heading = {};
  let workers: Heading = {};
  /** A header that follows another, with no line of a heading between, is of a table with no title. */
  let isUsed = false;
  return {
    tool: 'OSU',
    failedCheck: /^(?:DATA VALIDATION ERROR|FAILED: .*(?:data validation|datatypes tested failed))/,
    hear(line) {
      const [, accelerator, test, version] = TITLE.exec(line) ?? [];
      if (test !== undefined) {
        heading = { ...workers, test: test.replace(/^_/, ''), accelerator, version };
        [workers, isUsed] = [{}, false];
        return 'end';
      }
      const [, threads, side = threads, count] = WORKERS.exec(line) ?? [];
      if (side) workers[side.toLowerCase() === 'sender' ? 'sender' : 'receiver'] = count;
      const facts = FACTS.map((fact) => fact.exec(line)?.groups).find(Boolean);
      // In place, since some versions name the datatype below the header.
      Object.assign(heading, facts);
      if (facts) isUsed = false;
      if (heading.profile && !isUsed && /^#(?: \d{1,9})+$/.test(line)) {
        isUsed = true;
        return windowsHeader(line, heading);
      }
      if (!/^# (?:Size .*(?:\(us\)|MB\/s)|(?:Avg Latency|Overall) ?\(us\))/.test(line)) return undefined;
      if (isUsed) heading = {};
      isUsed = true;
      return plainHeader(line, heading);
    },
  };
}

function variantOf(heading: Heading): string {
  const { test = '', accelerator, version, from, to, sender, receiver } = heading;
  const isGetAccumulate = test.startsWith('Get_accumulate');
  const usualSynchronization = isGetAccumulate
    ? 'MPI_Win_lock/unlock'
    : /^Put.* Bi-directional/.test(test)
      ? 'MPI_Win_post/start/complete/wait'
      : 'MPI_Win_flush';
  const reducesIntegers = /reduce/i.test(test) && !(Number.parseFloat(version ?? '') < 7.5);
  const buffers = unless('H to H', from && `${from} to ${to}`, 'buffers ');
  return listOf(
    unless(reducesIntegers ? 'MPI_INT' : 'MPI_CHAR', heading.datatype),
    // A collective names no buffers, and has an accelerator in its title only when they are on it.
    (buffers !== '' || from === undefined) && accelerator,
    buffers,
    unless(isGetAccumulate ? 'MPI_Win_create' : 'MPI_Win_allocate', heading.creation),
    unless(usualSynchronization, heading.synchronization),
    unless('64', heading.window, 'window '),
    unless(test.includes('process') ? '2' : '1', sender, 'senders '),
    unless('2', receiver, 'receivers '),
  );
}

function describe(heading: Heading, unit: Header['unit']): Omit<Header, 'read' | 'variant'> {
  const { test = '', pairs } = heading;
  const slug = slugOf(test || { us: 'latency', 'MB/s': 'bandwidth', 'msg/s': 'message-rate' }[unit]);
  const name = NAMES.get(slug) ?? slug;
  return {
    test,
    benchmark: name === 'message-rate' && unit === 'MB/s' ? 'multiple-bandwidth' : name,
    ranks: pairs === undefined ? null : 2 * Number(pairs),
    unit,
  };
}

/** The value is the message rate, or the communication without the dummy work, or else the first column. */
function plainHeader(line: string, heading: Heading): Header {
  const hasSize = line.startsWith('# Size ');
  const columns: string[] = line.match(/(?:Pure Comm\. ?)?\(us\)|MB\/s|Messages\/s/g) ?? [];
  const column = Math.max(
    0,
    columns.findIndex((name) => /^(?:Messages|Pure)/.test(name)),
  );
  const name = columns[column] ?? '';
  const variant = (): string =>
    listOf(
      name.startsWith('Pure') && 'pure communication',
      variantOf(heading),
      line.includes('Transmit Size') && 'derived datatype',
    );
  const isNext = followSizes();
  return {
    ...describe(heading, name === 'Messages/s' ? 'msg/s' : name === 'MB/s' ? name : 'us'),
    variant: variant(),
    read(words, isApart) {
      const at = column + Number(hasSize);
      const [sizeBytes, value] = [hasSize ? wholeIn(words[0]) : 0, decimalIn(words[at])];
      // As in `100 0.25 seconds`, which is a program's own line.
      const isProse = /^[\d.]+ (?!passed|failed|skipped)[a-z]+\b/.test(words.slice(at, at + 2).join(' '));
      if (sizeBytes === undefined || value === undefined || isProse) return [];
      if (!isNext({ variant: variant(), sizeBytes, figure: words[at] }, isApart)) return [];
      const isWrong = words.includes('Fail') || (line.includes('Validation') && words.includes('failed'));
      return [{ sizeBytes, value, variant: variant(), isWrong }];
    },
  };
}

/** Of `osu_mbw_mr -V`, which has a column for each window size. */
function windowsHeader(line: string, heading: Heading): Header {
  const windows = line.split(' ').slice(1);
  const isNext = followSizes();
  return {
    ...describe(heading, heading.profile?.startsWith('Message') ? 'msg/s' : 'MB/s'),
    variant: variantOf(heading),
    read([size, ...words], isApart) {
      const sizeBytes = wholeIn(size);
      if (sizeBytes === undefined) return [];
      const figures = windows.flatMap((window, index): Figure | [] => {
        const value = decimalIn(words[index]);
        const variant = variantOf({ ...heading, window });
        return value === undefined ? [] : { sizeBytes, value, variant, isWrong: false };
      });
      return figures.length === windows.length &&
        isNext({ variant: '', sizeBytes, figure: words[0] }, isApart)
        ? figures
        : [];
    },
  };
}

interface PrintedRow {
  variant: string;
  sizeBytes: number;
  figure: string | undefined;
}

const decimalsOf = ({ figure = '' }: PrintedRow): number => /\.(\d*)/.exec(figure)?.[1]?.length ?? 0;

/**
 * A table has no last line, so a later log line is told from a row by this: sizes only grow. And after other output, a row
 * has as many decimals as the last, and sizes that have doubled so far go on doing so, though rows may be lost.
 */
function followSizes(): (row: PrintedRow, isApart: boolean) => boolean {
  let last: PrintedRow | undefined;
  let hasDoubled = true;
  return (row, isApart) => {
    if (last?.variant === row.variant) {
      if (row.sizeBytes <= last.sizeBytes) return false;
      const doubles = Number.isInteger(Math.log2(row.sizeBytes / Math.max(1, last.sizeBytes)));
      if (isApart && ((hasDoubled && !doubles) || decimalsOf(row) !== decimalsOf(last))) return false;
      hasDoubled &&= doubles;
    }
    last = row;
    return true;
  };
}
