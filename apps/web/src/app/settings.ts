/** What the browser remembers. Where storage is forbidden or full, a setting lasts as long as the page. */
type Setting = 'token' | 'theme' | 'keys' | 'notify';

const keyOf = (setting: Setting): string => `rankwatch.${setting}`;

export function readSetting(setting: Setting): string | null {
  try {
    return localStorage.getItem(keyOf(setting));
  } catch {
    return null;
  }
}

export function writeSetting(setting: Setting, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(keyOf(setting));
    else localStorage.setItem(keyOf(setting), value);
  } catch {
    // The caller holds the value in memory too.
  }
}

export function onSettingChangedElsewhere(setting: Setting, listener: (value: string | null) => void): void {
  addEventListener('storage', (event) => {
    if (event.key === keyOf(setting)) listener(event.newValue);
  });
}
