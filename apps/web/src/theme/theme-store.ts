import { create } from 'zustand';
import { readSetting, writeSetting } from '../app/settings.ts';

export type Theme = 'light' | 'dark';

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (systemIsDark.matches ? 'dark' : 'light');

export const useTheme = create<Theme>(systemTheme);

function show(theme: Theme): void {
  document.documentElement.dataset['theme'] = theme;
  useTheme.setState(theme, true);
}

function showPreferred(): void {
  const chosen = readSetting('theme');
  show(chosen === 'light' || chosen === 'dark' ? chosen : systemTheme());
}

export function startTheme(): void {
  showPreferred();
  systemIsDark.addEventListener('change', showPreferred);
}

/** Choosing the system's own theme goes back to the system setting. */
export function chooseTheme(theme: Theme): void {
  writeSetting('theme', theme === systemTheme() ? null : theme);
  show(theme);
}
