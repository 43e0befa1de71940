export const OUTBOX_MIGRATION = '';

export interface OutboxTables {
  webhookPosts: { key: string; body: string; createdAt: number; attempts: number; dueAt: number | null };
}
