import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Secrets } from '../../src/hiera/secrets.ts'

test('a secret of any length is masked, beside the others', () => {
  const secrets = new Secrets()
  const store = secrets.add('AbC+'.repeat(50_000))
  secrets.add('pin\n12')
  assert.equal(secrets.mask(`a ${store} b pin 12 123`), 'a [redacted] b [redacted] [redacted] 123')
})
