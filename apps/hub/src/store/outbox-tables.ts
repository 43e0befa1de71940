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
