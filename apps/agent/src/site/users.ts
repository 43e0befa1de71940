/** Users by the system's own name service, which may be LDAP. */
import { RankwatchError } from '@rankwatch/core';
import { outputOf } from '../host/tools.ts';

const TIMEOUT_MS = 10_000;
const REMEMBER_MS = 600_000;
const USUAL_AGENT_USERS = ['rankwatch-agent', 'nobody'];

export interface User {
  name: string;
  uid: number;
  gid: number;
}

async function findUser(key: string): Promise<User | undefined> {
  const entry = await outputOf('getent', ['passwd', '--', key], { timeoutMs: TIMEOUT_MS }).catch(() => '');
  const [name, , uid, gid] = entry.split(':');
  return name ? { name, uid: Number(uid), gid: Number(gid) } : undefined;
}

/** Returns a function that names a uid. One that the system does not know is `uid-N`, and is asked for again next time. */
export function createUserNames(): (uid: number) => Promise<string> {
  const names = new Map<number, Promise<string>>();
  return (uid) => {
    const known = names.get(uid);
    if (known) return known;
    const name = findUser(String(uid)).then((user) => {
      setTimeout(() => names.delete(uid), user ? REMEMBER_MS : 0).unref();
      return user?.name ?? `uid-${uid}`;
    });
    names.set(uid, name);
    return name;
  };
}

/** Who an agent that was started as root goes on as. */
export async function findAgentUser(named: string | undefined): Promise<User> {
  const wanted = named === undefined ? USUAL_AGENT_USERS : [named];
  const user = (await Promise.all(wanted.map(findUser))).find(Boolean);
  if (user && user.uid !== 0) return user;
  const problem = user ? 'the agent must not run as root' : `there is no user ${wanted.join(' or ')}`;
  throw new RankwatchError('usage', `${problem}; name an unprivileged one with --user`);
}

/** For good. It keeps the user's own groups, one of which may let it see past hidepid. */
export function becomeUser({ name, uid, gid }: User): void {
  Reflect.apply(Reflect.get(process, 'initgroups'), process, [name, gid]);
  process.setgid?.(gid);
  process.setuid?.(uid);
  process.chdir('/');
}
