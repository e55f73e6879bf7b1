import test from 'ava';
import { loadRules } from '../../../src/index.js';
import { admissionOn } from '../../support/admission.js';
import { startCluster } from '../../support/operator.js';

export const rules = await loadRules();
export const cluster = await startCluster({ audit: true });
export const { admin } = cluster;
export const { denialOf, inForce, kubectl, policiesInForce } = admissionOn(cluster);
test.after.always(() => cluster.stop());
