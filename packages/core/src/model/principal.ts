import * as z from 'zod';

/** Who a token speaks for. An agent token's `person` is the one host that it may report for. */
export const principalSchema = z.object({
  person: z.string(),
  role: z.enum(['user', 'viewer', 'operator', 'agent', 'join']),
  /** Of an agent's token: it may report other people's jobs, and vouch for Unix users. */
  mayRunSite: z.boolean().optional(),
});
export type Principal = z.infer<typeof principalSchema>;

/** As loose as Unix is, since directories give names such as `LAB\ada` and `ada@lab.example`. */
export const isUserName = (name: string): boolean => /^(?!\s)[^\p{C}:]{1,256}(?<!\s)$/u.test(name);

/** The hub enforces these two. The dashboard asks too, to hide a button that would be refused. */
export function mayLaunch({ role }: Principal): boolean {
  return role === 'operator';
}

export function mayStop({ role, person }: Principal, owner: string): boolean {
  return role === 'operator' || (role === 'user' && person === owner);
}

/** Not an operator who is somebody else, nor a viewer: a viewer's link may be in a job's output. Whoever has a file has what is in it. */
export function maySeeSource(principal: Principal, run: { owner: string; isRecording: boolean }): boolean {
  return run.isRecording || (principal.person === run.owner && mayStop(principal, run.owner));
}

/** Where the dashboard puts its token, since a portal may replace `Authorization` or need it for itself. */
export const TOKEN_HEADER = 'x-rankwatch-token';

/** The dashboard's page that an OpenID provider sends people back to. */
export const SIGN_IN_CALLBACK = '/sign-in/callback';

/** The ways in that a hub offers to one request, besides a token. */
export const signInMethodsSchema = z.object({
  oidc: z.object({ name: z.string() }).nullable(),
  /** Null also where the request names no user of the portal. */
  portal: z.object({ signOutUrl: z.string().nullable() }).nullable(),
  /** The one that started the hub, and so says where a token comes from. Null for a hub that lasts as long as some other command. */
  command: z.enum(['up', 'hub']).nullable().default(null),
});
export type SignInMethods = z.infer<typeof signInMethodsSchema>;
