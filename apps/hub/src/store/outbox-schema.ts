/** What an earlier release left in `webhook_posts` was for the operators' webhook. */
export const OUTBOX_MIGRATION = `
  ALTER TABLE webhook_posts RENAME TO outbox;
  ALTER TABLE outbox ADD COLUMN channel TEXT NOT NULL DEFAULT 'operators-webhook';
  ALTER TABLE outbox ADD COLUMN recipient TEXT NOT NULL DEFAULT '';
  CREATE INDEX outbox_due ON outbox (due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX outbox_by_age ON outbox (created_at);
  CREATE TABLE notification_preferences (
    person TEXT PRIMARY KEY, wants_mail INTEGER NOT NULL DEFAULT 1, webhook TEXT
  ) STRICT`;

export interface OutboxTables {
  outbox: {
    key: string;
    channel: 'operators-webhook' | 'owner-webhook' | 'mail';
    /** A person, or a mail address. Empty for the operators' webhook. */
    recipient: string;
    body: string;
    createdAt: number;
    attempts: number;
    /** Null once it is done with. */
    dueAt: number | null;
  };
  notificationPreferences: { person: string; wantsMail: number; webhook: string | null };
}
