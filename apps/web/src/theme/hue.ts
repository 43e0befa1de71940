/** The values of `data-hue` that colors.css knows. */
export type Hue = 'red' | 'amber' | 'green' | 'blue' | 'violet' | 'grey';
