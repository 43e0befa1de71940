/** Every limit on what a hub accepts. docs/limits.md repeats them for users. */
export const limits = {
  ranks: 1_048_576,
  /** Over the steps that keep their ranks. Those that have ended give theirs up to make room. */
  ranksPerRun: 2 * 1_048_576,
  /** Whose summaries are folded into one. */
  ranksPerGroup: 8192,
  hostsPerRun: 16_384,
  /** The oldest that ended well make room for new ones. */
  stepsPerRun: 10_000,
  /** Steps that have ended keep their ranks if they are among this many last ones, or as many first ones in trouble. */
  detailedSteps: 8,
  /** Over all of a run's findings and their evidence. */
  ranksInFindings: 8 * 1_048_576,
  attachmentsPerRun: 131_072,
  frameBytes: 16 * 1024 * 1024,
  /** JSON objects and arrays, each of which takes many times its few bytes once it is read. */
  objectsPerFrame: 1_048_576,
  /** Ranks that the events of one frame, or of one recording, name in all. Each event counts as some too. */
  ranksPerFrame: 16 * 1_048_576,
  ranksPerRecording: 128 * 1_048_576,
  requestBytes: 64 * 1024,
  listedRuns: 1000,
  /** The newest findings that a page is told of, of stuck runs and again of others. */
  alarms: 20,
  /** In each table of the Fleet page. */
  listedHosts: 1000,
  liveRuns: 16_384,
  /** What one user, or one agent's token, may take of a hub. */
  quota: {
    liveRuns: 1024,
    /** That the steps of those runs claim, reported or not. */
    ranks: 4 * 1_048_576,
    heldBytes: 256 * 1024 * 1024,
    /** Agents' connections and subscriptions. */
    connections: 2048,
    /** Frames that have come, whole or in part, and wait to be handled. */
    unreadBytes: 64 * 1024 * 1024,
    /** Past either of these two, the owner waits. The share of the hub's time is for frames, and again for views. */
    bytesPerSecond: 32 * 1024 * 1024,
    timeShare: 1 / 3,
  },
  operatorQuota: {
    liveRuns: 8192,
    ranks: 16 * 1_048_576,
    heldBytes: 2048 * 1024 * 1024,
    connections: 32_768,
    unreadBytes: 512 * 1024 * 1024,
    bytesPerSecond: 256 * 1024 * 1024,
    timeShare: 1,
  },
  /** A recording, after decompression. */
  recordingBytes: 256 * 1024 * 1024,
  nameLength: 256,
  textLength: 4096,
  commandWords: 1024,
  pastCollectives: 256,
  /** The oldest withdrawn findings make room for new ones. */
  findingsPerRun: 200,
  /** Likewise, and with the ranks that they and their evidence name. */
  advisoriesPerRun: 100,
  ranksInAdvisories: 4 * 1_048_576,
  /** One host's answer on a step that keeps moving. The length is that of one rank's tables, as JSON. */
  activity: { buckets: 4096, listedBuckets: 16, rows: 2048, tables: 96, tableLength: 128 * 1024 },
  time: {
    /** Of one host's reading. */
    ranksPerHost: 16_384,
    readPlaces: 32,
    /** That the coordinator sums. */
    heldPlaces: 64,
    /** That it tells apart in one step. */
    places: 4096,
    /** The links and ports of one host: in a reading, and in the coordinator's sums. */
    readLinks: 8,
    heldLinks: 16,
    readPorts: 4,
    /** Of a step. Past it they get coarser. */
    entries: 96,
    /** The ranks, hosts and places that a summary lists: an entry's, and the whole step's. */
    recentRows: 12,
    totalRows: 64,
    /** Ranks whose useful time a summary holds one by one. */
    shares: 4096,
  },
  /** A hub diagnoses a step of more ranks on another thread, which is started again if it passes either of the other two. */
  diagnosis: { inlineRanks: 4096, heapBytes: 4096 * 1024 * 1024, passMs: 60_000 },
  warningsPerRun: 200,
  /** Lines of one finding. */
  evidence: 64,
  /** Past either, a run's history gets coarser. The length is that of its JSON, or a quarter of the ranks that it names. */
  historyEntries: 240,
  historyLength: 4 * 1024 * 1024,
  notesPerRun: 100,
  outlines: {
    /** In a step of up to so many ranks, tables travel whole. */
    wholeSteps: 16,
    /** A fold is some ranks of one host, in one event. */
    ranksPerFold: 8192,
    foldBytes: 4 * 1024 * 1024,
    /** Tables with more rows, threads or communicators, or a longer column, travel whole. */
    rows: 16_384,
    ownColumns: 1024,
    columnLength: 1024 * 1024,
    unfoldedLength: 4 * 1024 * 1024,
    /** Of each kind of endpoint that one host is asked for. */
    sought: 4096,
    /** A larger step is stored without them. */
    storedRanks: 65_536,
    storedBytes: 64 * 1024 * 1024,
  },
  /** Ranks whose tables a stored run keeps, culprits first. */
  storedDetails: 1024,
  /** Ranks that browsers can follow closely in one run. */
  focusedRanks: 256,
  /** Ranks of a larger step that they can list with their calls while those run. */
  listedRanks: 1024,
  /** The end of a job's captured output that is kept. */
  outputLength: 64 * 1024,
  portsPerHost: 128,
  addressesPerHost: 256,
  portChanges: 16,
  /** Of a rank's. Those in trouble come first. */
  socketsPerRank: 256,
  /** As RW_PROBES in telemetry/layout.h. */
  probesPerThread: 32,
  stackFrames: 64,
  stackThreads: 64,
  /** That are kept, with its latest. The frames are those of a step's other stacks in all. */
  stacksPerRank: 8,
  earlierStackFrames: 131_072,
  /** Of `--own-code`, and of `--libraries`. */
  codePatterns: 64,
  /** Ranks whose stacks one request takes. */
  stacksPerRequest: 1024,
  /** Places of a run whose source lines are held. The oldest go. */
  sourceExcerpts: 128,
  /** What a hub holds of the source of all runs that have ended. */
  keptSourceBytes: 32 * 1024 * 1024,
  fleetHosts: 65_536,
  benchRanks: 16_384,
  benchRanksPerHost: 1024,
  benchSizes: 256,
  benchMessageBytes: 1024 ** 3,
  /** One failure makes many ranks fail. Only the first are kept. */
  benchFailures: 16,
  /** `pairs` has a result for every two. */
  pairsRanks: 256,
  /** What one user may take of a site agent. packages/native/host/listener.h has the limits of its socket. */
  site: { ranksPerUser: 1024, runsPerUser: 512, signInsAtOnce: 4096 },
  configFileLength: 256 * 1024,
  /** In such a file, or a sweep's. */
  yamlDepth: 64,
  yamlRepeatedLength: 256 * 1024,
  sweeps: 1000,
  sweepFileLength: 32 * 1024,
  sweepCells: 1000,
  sweepRepeats: 100,
  /** Of each sweep. The oldest go. */
  sweepRuns: 200,
  /** Sizes of all of a cell's tables together. */
  pointsPerCell: 2048,
  /** That are read from one file, or from one command's output. */
  outputTables: 1000,
  outputRows: 65_536,
  importFiles: 10_000,
  /** The figures of all imports under way, as JSON. */
  uploadLength: 32 * 1024 * 1024,
  importBytes: 64 * 1024 * 1024,
  /** That the lists and ranges of a hostfile add to the one host a line, repeats included. */
  hostfileNames: 262_144,
  /** Of a recording, and of an imported file those with a digit or a `#`. */
  inputLines: 2 * 1_048_576,
} as const;
