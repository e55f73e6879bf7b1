/** How `npm start` and `npm run lab` tell what they do. */

export const step = (text: string) => console.log(`\n▸ ${text}`);
export const show = (text: string) => console.log(text.trimEnd().replace(/^(?=.)/gm, '  '));
