import { NEAR } from '../../operator/traffic/protocol.js';

export const TURN_MS = 10_000;

/**
 * The places in the ring of the two distant peers whose turn it is. The turn comes from the clock, so both ends of a
 * pair try each other at the same time, and every pair comes up once in about half as many turns as there are nodes.
 */
export function distantPeers(place: number, nodes: number, now: number): number[] {
  const distances = Math.floor(nodes / 2) - NEAR;
  if (place < 0 || distances <= 0) return [];
  const distance = NEAR + 1 + (Math.floor(now / TURN_MS) % distances);
  return [(place + distance) % nodes, (place - distance + nodes) % nodes];
}
