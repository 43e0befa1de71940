import * as z from 'zod';
import type { NotificationStatus } from '../alerts/own-notifications.ts';
import { audit, type Session } from './session.ts';
import { operatorOnly, router, signedIn } from './trpc.ts';

/** The command's client posts only a call that has an input. */
const noInput = z.object({}).optional();

const statusOf = ({ hub, principal }: Session): Promise<NotificationStatus> =>
  hub.alerts.own.statusOf(principal.person);

async function setWebhook(session: Session, url: string | null): Promise<NotificationStatus> {
  await session.hub.alerts.own.setWebhook(session.principal.person, url);
  await audit(session, url === null ? 'remove webhook' : 'set webhook');
  return statusOf(session);
}

/** Each acts for the signed-in person, and takes no name. */
export const notificationsRouter = router({
  get: signedIn
    .meta({ about: 'Your settings for mail and for your webhook.' })
    .query(({ ctx }) => statusOf(ctx)),
  setMail: signedIn
    .meta({ about: 'Turns your mail on or off. Returns your settings.' })
    .input(z.object({ isOn: z.boolean() }))
    .mutation(async ({ ctx, input }) => {
      await ctx.hub.alerts.own.setMail(ctx.principal.person, input.isOn);
      return statusOf(ctx);
    }),
  setWebhook: signedIn
    .meta({ about: 'Sets your webhook. Returns your settings. Audited.' })
    .input(z.object({ url: z.string() }))
    .mutation(({ ctx, input }) => setWebhook(ctx, input.url)),
  removeWebhook: signedIn
    .meta({ about: 'Removes your webhook. Returns your settings. Audited.' })
    .input(noInput)
    .mutation(({ ctx }) => setWebhook(ctx, null)),
  testWebhook: signedIn
    .meta({ about: 'Posts a test to your webhook. Returns your settings.' })
    .input(noInput)
    .mutation(async ({ ctx }) => {
      await ctx.hub.alerts.own.testWebhook(ctx.principal.person);
      return statusOf(ctx);
    }),
  testMail: operatorOnly('send a test mail')
    .meta({ about: 'Sends a test mail, by default to you. Returns the address as `to`.' })
    .input(z.object({ to: z.string().max(254).optional() }).default({}))
    .mutation(async ({ ctx, input }) => ({
      to: await ctx.hub.alerts.own.testMail(ctx.principal.person, input.to),
    })),
});
