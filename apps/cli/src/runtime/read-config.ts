import { limits } from '@rankwatch/core';
import { parseConfigFile, type Field } from '@rankwatch/core/config';
import { readTextFile } from './text-file.ts';

export { HUB_SECTIONS } from '@rankwatch/core/config';

/** Throws a usage error that names the file and the line. */
export function readConfigFiles(files: string[]): Field[] {
  return files.flatMap(
    (file) => parseConfigFile(readTextFile(file, 4 * limits.configFileLength).text, file) ?? [],
  );
}
