import { NAVIGATION_FUNCTIONS } from './navigation.js';
import { RANKING_FUNCTIONS } from './ranking.js';
import type { WindowFunction } from './window.js';

export { computeWindows, type WindowInput } from '../../exec/operators/window/compute.js';
export type { Frame, FrameBound, WindowCall, WindowFunction, WindowOverload } from './window.js';

export const WINDOW_FUNCTIONS: readonly WindowFunction[] = [...RANKING_FUNCTIONS, ...NAVIGATION_FUNCTIONS];
