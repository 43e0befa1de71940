/** How a script speaks and how it ends. Its own lines go to stderr: stdout belongs to `npm pack` and to rankwatch. */

/** A failure whose message is all that the user needs. Any other error is a bug, and keeps its stack. */
export class ScriptError extends Error {
  /**
   * @param {string} message
   * @param {number} [exitCode] 2 for a usage error
   */
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** @param {string[]} lines */
export function say(...lines) {
  process.stderr.write(`${lines.join('\n')}\n`);
}

/** @param {(args: string[]) => void | Promise<void>} main */
export async function runScript(main) {
  try {
    await main(process.argv.slice(2));
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    say(`error: ${error.message}`);
    process.exitCode = error.exitCode;
  }
}
