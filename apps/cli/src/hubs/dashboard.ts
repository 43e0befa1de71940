import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { RankwatchError } from '@rankwatch/core';
import { serveHub, type Hub, type HubServer, type ServeOptions } from '@rankwatch/hub';
import { webFolder } from '../runtime/installation.ts';

export const USUAL_PORT = 7420;

/** Login nodes are shared, so unless a port is asked for, any free one will do when the usual one is taken. */
export async function serveDashboard(
  hub: Hub,
  port: number | undefined,
  options: Omit<ServeOptions, 'port'> = {},
): Promise<HubServer> {
  try {
    return await serveHub(hub, { ...options, port: port ?? USUAL_PORT, webFolder });
  } catch (error) {
    if (port !== undefined || !(error instanceof RankwatchError)) throw error;
    return await serveHub(hub, { ...options, port: 0, webFolder });
  }
}

/**
 * Opens the dashboard where there is a desktop. Every user can read a browser's arguments, so the token travels
 * in a private file that forwards to the link.
 */
export function openInBrowser(link: string): void {
  const isMac = process.platform === 'darwin';
  if (!isMac && !process.env['DISPLAY'] && !process.env['WAYLAND_DISPLAY']) return;
  const folder = mkdtempSync(path.join(tmpdir(), 'rankwatch-'));
  const page = path.join(folder, 'sign-in.html');
  writeFileSync(page, `<!doctype html><meta http-equiv="refresh" content="0; url=${link}">`);
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  // The printed link still works where there is no xdg-open.
  spawn(isMac ? 'open' : 'xdg-open', [page], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
