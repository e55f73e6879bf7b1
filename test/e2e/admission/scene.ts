import test from 'ava';
import { loadRules } from '../../../src/index.js';
import { findControlPlane } from '../../../tools/control-plane/programs.js';
import { startCluster } from '../../support/operator.js';

export const programs = await findControlPlane();
export const rules = await loadRules();
export const cluster = await startCluster({ audit: true });
export const { admin } = cluster;
test.after.always(() => cluster.stop());
