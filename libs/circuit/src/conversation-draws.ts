import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Candidate } from '#config';
import { conversationKeyOf, isConversation, type Exchange } from '#core';

/**
 * Gives each conversation its own fixed draw for each member of a group. Every replica then sends it
 * to the same member, whose prompt cache holds it, and Redis has no part in that.
 */
export class ConversationDraws {
  private readonly recentOpenings = new LRUCache<string, true>({ max: 10_000, ttl: 600_000 });

  /** Undefined for a request that is better placed by chance. */
  of(exchange: Exchange): ((candidate: Candidate) => number) | undefined {
    const { request, sessionId } = exchange;
    if (!isConversation(request)) return undefined;
    const named = sessionId ?? request.conversationKey;
    const key = conversationKeyOf(exchange, request);
    // One question that is asked again and again is no conversation, and must not all go to one member.
    if (named === undefined && !request.messages.some(({ role }) => role === 'assistant')) {
      if (this.recentOpenings.has(key)) return undefined;
      this.recentOpenings.set(key, true);
    }
    return ({ model }) => hash('sha1', key + model.id, 'buffer').readUInt32BE() / 2 ** 32;
  }
}
