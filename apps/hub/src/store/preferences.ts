import type { Database } from './database.ts';

/** How a person wants to hear of their own runs. */
export interface Preferences {
  wantsMail: boolean;
  /** A secret. */
  webhook: string | null;
}

export interface PreferenceStore {
  of(person: string): Promise<Preferences>;
  change(person: string, changes: Partial<Preferences>): Promise<void>;
}

export function createPreferenceStore(database: Database): PreferenceStore {
  return {
    async of(person) {
      const row = await database
        .selectFrom('notificationPreferences')
        .selectAll()
        .where('person', '=', person)
        .executeTakeFirst();
      return { wantsMail: row?.wantsMail !== 0, webhook: row?.webhook ?? null };
    },
    async change(person, { wantsMail, webhook }) {
      const changes = {
        ...(wantsMail !== undefined && { wantsMail: Number(wantsMail) }),
        ...(webhook !== undefined && { webhook }),
      };
      await database
        .insertInto('notificationPreferences')
        .values({ person, wantsMail: 1, ...changes })
        .onConflict((conflict) => conflict.column('person').doUpdateSet(changes))
        .execute();
    },
  };
}
