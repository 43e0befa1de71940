import { backUpStore } from '@rankwatch/hub';
import { RankwatchError } from '@rankwatch/core';
import { dataFolder } from '../runtime/local-user.ts';
import { isSpecial, requireWritable } from '../output/files.ts';
import { inform } from '../output/say.ts';

export async function backup(file: string, { dataDir }: { dataDir?: string }): Promise<void> {
  requireWritable('backup', file);
  if (isSpecial(file)) throw new RankwatchError('usage', `${file} is not an ordinary file`);
  await backUpStore(dataFolder(dataDir), file);
  inform(`copied the store of ${dataFolder(dataDir)} to ${file}`);
}
