/** Finds misspelt roles of claims. Roles are not declared, so a misspelt one would silently match nothing. */
import type { Reporter } from '../../language/diagnostics.js';
import type { Resource, Rule } from '../../language/program.js';
import { nearest } from '../../values/spelling.js';

/** `isNew` tells the rules that are being linted. */
export function checkRoles(resources: Resource[], isNew: (rule: Rule) => boolean, reporter: Reporter): void {
  const claims = resources.flatMap((each) => each.claims);
  const readers = resources.flatMap(({ checks, policies, claims }) => [...checks, ...policies, ...claims]);
  const claimed = [...new Set(claims.map(({ role }) => role))];
  const read = [...new Set(readers.flatMap(({ reads }) => reads.roles ?? []))];
  for (const { reads, site } of readers.filter(isNew))
    for (const role of reads.roles?.filter((each) => !claimed.includes(each)) ?? []) {
      const meant = nearest(role, claimed);
      const advice = meant ? `did you mean \`${meant}\`?` : `the roles are: ${claimed.join(', ')}`;
      reporter.report('no-effect', site, `nothing claims the role \`${role}\``, advice);
    }
  // A role that no rule reads is still shown by `netrule map`, so only a near miss is reported.
  for (const { role, site } of claims.filter((each) => isNew(each) && !read.includes(each.role))) {
    const meant = nearest(
      role,
      read.filter((each) => claimed.includes(each)),
    );
    if (meant) reporter.report('no-effect', site, `no rule reads the role \`${role}\``, `did you mean \`${meant}\`?`);
  }
}
