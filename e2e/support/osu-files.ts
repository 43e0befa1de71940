import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Made-up output of osu_latency for 14 days, of which the last 4 are 30% slower. Returns the files. */
export function writeSlowdown(folder: string): string[] {
  return Array.from({ length: 14 }, (_, day) => {
    const file = join(folder, `day-${day}.txt`);
    const value = (day < 10 ? 1000 : 1300) + day / 100;
    const at = Date.now() / 1000 - (14 - day) * 86_400;
    writeFileSync(file, `# OSU MPI Latency Test v7.5\n# Size Avg Latency(us)\n8 ${value.toFixed(2)}\n`);
    utimesSync(file, at, at);
    return file;
  });
}
