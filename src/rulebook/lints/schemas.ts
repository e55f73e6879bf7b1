/** What is known of Kubernetes' own kinds. It is read when it is first needed. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import once from 'lodash/once.js';
import { PACKAGE_ROOT } from '../files.js';

export const SCHEMAS = join(PACKAGE_ROOT, 'dist', 'kubernetes-schemas.json');

export interface KnownKind {
  /** As `shortGroup` gives it. */
  group: string;
  version: string;
  kind: string;
  namespaced: boolean;
  model: string;
}

export interface KubernetesSchemas {
  kinds: KnownKind[];
  /** By model, each field's type as TypeScript writes it. */
  models: Record<string, Record<string, string>>;
}

export const readSchemas = once(() => JSON.parse(readFileSync(SCHEMAS, 'utf8')) as KubernetesSchemas);

/** `rbac.authorization.k8s.io` is `rbacauthorization`. */
export const shortGroup = (group: string): string => group.replace(/\.k8s\.io$/, '').replaceAll('.', '') || 'core';
