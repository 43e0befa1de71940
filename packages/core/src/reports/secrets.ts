/** Keeps what may be secret out of text that is meant for strangers. */
const HIDDEN = '…';
const SECRET_WORD = /key|token|secret|passw|auth|cookie|credential/i;
/** As in packages/native/telemetry/settings.c. */
const TRANSPORT_SETTING =
  /^(OMPI_MCA_(btl|pml|mtl|coll|osc|mpi_)|MPIR_CVAR_|UCX_|FI_|I_MPI_(FABRICS|OFI_PROVIDER)$)/;
/** Options of launchers whose values say how the job is laid out or connected. */
const LAYOUT_OPTION =
  /^--?(np?|N|c|ppn|nodes|ntasks[\w-]*|H|hosts?|(map|rank)-by|bind-to|mpi|iface|(prte)?mca)$/;
const MCA_NAME = /^(btl|pml|mtl|coll|osc|mpi_)\w*$/;

export function redact(text: string): string {
  return text
    .replace(/([\w-]+)=[^\s,;|]+/g, (whole, name: string) =>
      SECRET_WORD.test(name) ? `${name}=${HIDDEN}` : whole,
    )
    .replace(/(:\/\/)[^\s/@]+@/g, `$1${HIDDEN}@`)
    .replace(/\/(home|Users|users)\/[^\s/]+/g, '~');
}

/**
 * No pattern can tell a secret from any other argument. So this keeps only what is known to be none: the launcher, its
 * options' names, the values that lay the job out or choose its transport, and the program's name.
 */
export function publicCommand(command: readonly string[], program: string): string[] {
  const baseName = (word: string): string => word.slice(word.lastIndexOf('/') + 1);
  const end = command.findIndex((word) => baseName(word) === program);
  const words = (end === -1 ? command : command.slice(0, end + 1)).map((word, index) => {
    const before = command[index - 1] ?? '';
    if (index === 0 || index === end || /^(mpirun|mpiexec|srun)[\w.]*$/.test(baseName(word)))
      return baseName(word);
    const [, name, value] = /^(-{0,2}[\w-]+)=(.*)$/s.exec(word) ?? [];
    if (name !== undefined) return isPublicName(name) ? word : `${name}=${value && HIDDEN}`;
    const isOption = /^(-[a-zA-Z]{1,9}|--[a-z][a-z-]{0,30})$/.test(word) && !SECRET_WORD.test(before);
    return isOption || isPublicName(word) || isPublicName(before) ? word : HIDDEN;
  });
  if (end !== -1 && end < command.length - 1) words.push(HIDDEN);
  return words.filter((word, index) => word !== HIDDEN || words[index - 1] !== HIDDEN);
}

const isPublicName = (name: string): boolean =>
  [TRANSPORT_SETTING, LAYOUT_OPTION, MCA_NAME].some((pattern) => pattern.test(name)) &&
  !SECRET_WORD.test(name);
