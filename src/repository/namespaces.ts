import type { Document } from '../input/documents.js';
import { namespaceIn, objectAt } from './fields.js';

/** Helm and Argo CD put an object that names no namespace into that of the release or the destination. */
export const inNamespace = (documents: Document[], namespace: string | undefined): Document[] =>
  documents.map((document) => {
    const { value, writtenAt = (path) => ({ document, path }) } = document;
    if (!namespace || namespaceIn(value)) return document;
    return { ...document, writtenAt, value: { ...value, metadata: { ...objectAt(value, 'metadata'), namespace } } };
  });
