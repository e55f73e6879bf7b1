/** What keeps a hostile or careless rule from hanging the operator. Nesting is limited by the parser. */
export const LIMITS = {
  /** Characters in one rule or template file. */
  fileSize: 128 * 1024,
  /** Characters in a template file that holds no code. */
  plainFileSize: 1024 * 1024,
  /** `let`, `def`, `include` and `$include` reached through one another, and YAML nesting. */
  depth: 48,
  /** Statements of one file after `include`, and nodes of one template after `$include` and aliases. */
  expansion: 20_000,
  /** Steps of one evaluation or one rendering: a loop turn, a call, an item or 16 characters handled. */
  work: 4_000_000,
  /** Characters in a regular expression. */
  pattern: 1000,
  /** Members of an object that a rule builds, at every depth. */
  typeSize: 2000,
  /** Bits in an integer. */
  integerBits: 256,
} as const;

/** Why a file is too large to read, if it is. */
export const oversized = (text: string): string | undefined =>
  text.length > LIMITS.fileSize ? `this file is larger than ${LIMITS.fileSize / 1024} KiB` : undefined;

/** A file too large for a template, such as a CRD, is taken as it stands if it has no code in it. */
export const isPlainFile = (text: string): boolean =>
  text.length > LIMITS.fileSize &&
  text.length <= LIMITS.plainFileSize &&
  !/\$\{\{|\$(if|for|with|include)\b/.test(text);
