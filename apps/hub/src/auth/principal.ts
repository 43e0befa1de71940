import { z } from 'zod';

/** Who a token speaks for. An agent token's `person` is the one host that it may report for. */
export const principalSchema = z.object({
  person: z.string(),
  role: z.enum(['user', 'viewer', 'operator', 'agent']),
});
export type Principal = z.infer<typeof principalSchema>;

export function seesEveryRun({ role }: Principal): boolean {
  return role === 'viewer' || role === 'operator';
}

export function maySee(principal: Principal, owner: string): boolean {
  return seesEveryRun(principal) || (principal.role === 'user' && principal.person === owner);
}

export function mayStop({ role, person }: Principal, owner: string): boolean {
  return role === 'operator' || (role === 'user' && person === owner);
}

export function mayReportFor({ role, person }: Principal, host: string): boolean {
  return role === 'agent' ? person === host : role !== 'viewer';
}
