import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { RequestBytes, type BufferShare, type Caller, type JsonBody, type Operation } from '#core';
import { readForm } from '#protocol';
import { decompressed } from './decompress.js';

const QUICKLY_PARSED_BYTES = 16 * 1024;
/** How much parsing time a key may use before it has to wait. */
const BURST_MS = 100;
/** A key may have half of the replica's time for parsing. */
const USUAL_WEIGHT = 2;
/** A body of this many values takes several times as long to decode and translate as to parse. */
const MANY_VALUES = 10_000;
const MANY_VALUES_WEIGHT = 8;

/**
 * Parsing stops every other request on the replica. One body's limits keep that short, and this
 * spaces out a key's costly bodies, so that many at once cannot add up to a stall.
 */
@Injectable()
export class BodyParser {
  /** By key: when it may parse again. */
  private readonly clearAt = new LRUCache<string, number>({ max: 10_000 });

  parse(operation: Operation, bytes: RequestBytes, caller: Caller): JsonBody | Promise<JsonBody> {
    if (bytes.length <= QUICKLY_PARSED_BYTES) return operation.parseBody(bytes);
    const weightOf = ({ values }: JsonBody) =>
      values > MANY_VALUES ? MANY_VALUES_WEIGHT : USUAL_WEIGHT;
    return this.paced(caller, () => operation.parseBody(bytes), weightOf);
  }

  readForm(bytes: RequestBytes, contentType: string, caller: Caller) {
    return this.paced(caller, () => readForm(bytes, contentType));
  }

  /** Takes the compressed bytes over. However few they are, they may come to the largest body. */
  decompress(
    bytes: RequestBytes,
    encoding: string,
    {
      caller,
      bufferShare,
      maxBytes,
    }: { caller: Caller; bufferShare: BufferShare; maxBytes: number },
  ): Promise<RequestBytes> {
    return this.paced(caller, () => {
      const whole = RequestBytes.of(decompressed(bytes.bytes, encoding, maxBytes));
      bufferShare.release(bytes.length);
      bytes.release();
      const noRoom = bufferShare.take(whole.length);
      if (!noRoom) return whole;
      whole.release();
      throw noRoom;
    });
  }

  private async paced<Result>(
    { credentialId }: Caller,
    work: () => Result,
    weightOf?: (result: Result) => number,
  ): Promise<Result> {
    const clearAt = () => this.clearAt.get(credentialId) ?? 0;
    while (clearAt() - performance.now() > BURST_MS) {
      await sleep(clearAt() - performance.now() - BURST_MS);
    }
    const startedAt = performance.now();
    let weight = USUAL_WEIGHT;
    try {
      const result = work();
      weight = weightOf?.(result) ?? weight;
      return result;
    } finally {
      const usedMs = (performance.now() - startedAt) * weight;
      this.clearAt.set(credentialId, Math.max(clearAt(), startedAt) + usedMs);
    }
  }
}
