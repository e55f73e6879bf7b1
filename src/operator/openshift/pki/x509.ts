// The library throws unless this has been loaded first. A bundler that splits code may reorder static imports.
await import('reflect-metadata');

export const x509 = await import('@peculiar/x509');
