// The prompt for the token. Only one that Kelpline has accepted is kept, so a wrong one never gets in the way.
import { byId, get, token, update } from './page.js';

function refuse(why) {
  update(byId('token-error'), why, 'bad');
  byId('token').ariaInvalid = Boolean(why);
}

export function showAccess({ trusted, has_token: hasToken }) {
  byId('locked').hidden = trusted;
  byId('unlock').hidden = !hasToken;
  const how = hasToken
    ? 'Give the value of KELPLINE_HTTP_TOKEN to see them.'
    : 'Open this page as localhost on the machine that serves it, or start Kelpline with KELPLINE_HTTP_TOKEN set.';
  update(byId('locked-why'), how, 'quiet');
}

/** For an answer that was asked for with `sent`, and shows that it does not count. */
export function forgetToken(sent) {
  if (sent && sent === token()) {
    sessionStorage.removeItem('token');
    refuse('The token is no longer accepted. Give the new one.');
  }
}

export function onToken(accepted) {
  byId('unlock').onsubmit = async (event) => {
    event.preventDefault();
    const given = byId('token').value.trim();
    try {
      // No header could carry any other character.
      if (!/^[ -~]+$/.test(given) || !(await get('api/live', {}, given)).trusted) throw new Error('That is not the token.');
      sessionStorage.setItem('token', given);
      byId('token').value = '';
      refuse('');
      accepted();
    } catch (error) {
      refuse(error.cause === 401 ? 'A proxy on the way refuses the token.' : error.message);
      byId('token').select();
    }
  };
}
