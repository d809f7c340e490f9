import { DEFAULT_GSA_URL, type Settings } from '../config/settings.js';
import type { Dependencies } from './dependencies.js';

export const ownAddress = (settings: Settings): string => settings.gsa.url ?? DEFAULT_GSA_URL;

/** The hash of this worker's service, for work whose client named none. */
export const ownService = ({ archive, settings }: Dependencies): Promise<string> =>
  archive.registerService(ownAddress(settings));
