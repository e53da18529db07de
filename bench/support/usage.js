// What a process has used, from Linux's /proc.
import { readFileSync } from 'node:fs';

const MICROSECONDS_A_TICK = 10_000;

/** User and system time of all its threads. */
export function cpuMicroseconds(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const afterName = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return (Number(afterName[11]) + Number(afterName[12])) * MICROSECONDS_A_TICK;
}

export function statusField(pid, name) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return new RegExp(`^${name}:\\s*(\\S+)`, 'm').exec(status)[1];
}

export const residentMb = (pid) => statusField(pid, 'VmRSS') / 1024;
export const peakResidentMb = (pid) => statusField(pid, 'VmHWM') / 1024;
