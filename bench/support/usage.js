// What a process has used, from Linux's /proc.
import { readdirSync, readFileSync } from 'node:fs';

/** The time that its threads have run, user and system. The scheduler counts it in nanoseconds. */
export function cpuMicroseconds(pid) {
  const ranFor = (task) => parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'));
  return readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + ranFor(task), 0) / 1000;
}

export function statusField(pid, name) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return new RegExp(`^${name}:\\s*(\\S+)`, 'm').exec(status)[1];
}

export const residentMb = (pid) => statusField(pid, 'VmRSS') / 1024;
export const peakResidentMb = (pid) => statusField(pid, 'VmHWM') / 1024;
