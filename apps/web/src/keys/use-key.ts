import { useEffect, useEffectEvent } from 'react';
import { create } from 'zustand';
import { readSetting, writeSetting } from '../app/settings.ts';

/** Speech input types letters, so they can be turned off. */
export const useKeysAreOn = create<boolean>(() => readSetting('keys') !== 'off');

export function turnKeys(areOn: boolean): void {
  writeSetting('keys', areOn ? null : 'off');
  useKeysAreOn.setState(areOn, true);
}

const TAKES_TEXT = 'textarea, select, input:not([type=range], [type=checkbox])';

/** Binds keys by their character, for as long as the component is mounted. key-help.tsx lists them all. */
export function useKeys(actions: Record<string, () => void>): void {
  const press = useEffectEvent((event: KeyboardEvent) => {
    // Many layouts type brackets with AltGr, which reads as Ctrl and Alt together, or with Option.
    const isChord =
      event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /\w/.test(event.key));
    const isTyping = event.target instanceof Element && event.target.matches(TAKES_TEXT);
    const action = Object.hasOwn(actions, event.key) ? actions[event.key] : undefined;
    if (!action || isChord || isTyping || !useKeysAreOn.getState() || document.querySelector('dialog[open]'))
      return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => press(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}
