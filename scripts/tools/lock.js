import { readlink, rm, symlink } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

/** Runs `job` while no other process holds `path`. A lock whose holder has died is taken over. */
export async function withLock(path, job) {
  while (!(await tryLock(path))) {
    if (await isAbandoned(path)) {
      // Looking again under a second lock keeps a slow waiter from removing the next holder's.
      await withLock(`${path}.takeover`, async () => {
        if (await isAbandoned(path)) await rm(path);
      });
    } else {
      await sleep(100);
    }
  }
  try {
    return await job();
  } finally {
    await rm(path, { force: true });
  }
}

/** A symbolic link is made together with its content, so a lock never lacks its holder's id. */
async function tryLock(path) {
  try {
    await symlink(String(process.pid), path);
    return true;
  } catch (error) {
    if (error.code === 'EEXIST') return false;
    throw error;
  }
}

async function isAbandoned(path) {
  try {
    process.kill(Number(await readlink(path)), 0);
    return false;
  } catch (error) {
    return error.code === 'ESRCH';
  }
}
