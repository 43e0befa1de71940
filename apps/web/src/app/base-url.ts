/** Where the hub is, with its base path and no slash at the end. */
export const baseUrl = document.baseURI.replace(/\/$/, '');
