/** By custom, a folder such as `clusters/east` or `overlays/prod` is for one cluster. */
const LABEL = /(?<=^|\/)(?:clusters|overlays|environments|envs)\/([^/]+)/g;

/** Empty for a path that names no cluster. */
export const labelOf = (path: string): string => [...path.matchAll(LABEL)].map(([, name]) => `${name}/`).join('');

/** The path as far as the name of its cluster. */
export const clusterFolderOf = (folder: string): string | undefined => /^(.*\/)?clusters\/[^/]+/.exec(folder)?.[0];
