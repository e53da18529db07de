import type { Type } from '@nestjs/common';
import type { Hook } from '#core';
import { RequestRecorder } from '#telemetry';
import { RequestGuards } from './request-guards.js';
import { ToolAllowList } from './tool-allow-list.js';

/** Every hook, in the order that they run. */
export const HOOKS: readonly Type<Hook>[] = [ToolAllowList, RequestGuards, RequestRecorder];
