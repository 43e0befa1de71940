/** The `notifications` section of the configuration file. */
import type { Field } from '../formats/file-fields.ts';

export type NotificationsConfig = object;

export function readNotifications(section: Field | undefined): NotificationsConfig {
  return { ...section?.known([]) };
}
