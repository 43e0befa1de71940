export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function truncate(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1)}…`;
}

/** Makes control and direction characters visible, so that a job's names cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Leaves out an option whose value is null or false. */
export function optionWords(options: Record<string, string | number | boolean | null>): string[] {
  return Object.entries(options).flatMap(([flag, value]) => {
    if (value === null || value === false) return [];
    return value === true ? [flag] : [flag, String(value)];
  });
}

/** The command as one would type it in a POSIX shell. */
export function formatCommand(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');
}
