import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Fleet } from '../fleet/harness.ts'
import { assertShown, Host } from './host.ts'
import { pageNamed, pages } from './manual.ts'
import { notRun, whyNotRun } from './not-run.ts'
import { scenes } from './scenes.ts'

/** What a command that goes on until it is stopped prints once it works. */
function signOfLife(text) {
  if (text.startsWith('bunraku server')) return /"listening"/
  return text === 'bunraku agent' ? /Applied catalog/ : undefined
}

function judge(command, { exits = [] }, { status, printed }) {
  const [, wanted = 0] = exits.find(([pattern]) => pattern.test(command.text)) ?? []
  assert.equal(status, typeof wanted === 'function' ? wanted(command) : wanted, `${command.text} printed:\n${printed}`)
  if (command.shown !== undefined) assertShown(printed, command.shown)
}

async function play(t, page, setUp) {
  const scene = await setUp?.()
  const waiting = []
  for (const command of page.commands) {
    const { text, at } = command
    await t.test(`${at}: ${text}`, { skip: whyNotRun(text) }, async () => {
      assert.match(text, /^(bunraku|on_server) /, 'only bunraku is run: give a reason in test/docs/not-run.ts')
      assert.ok(scene, 'its page needs a scene in test/docs/scenes.ts, or it needs a reason in not-run.ts')
      const run = scene.on(command).start(text)
      if (text.includes('--waitforcert')) {
        // It waits for the commands after it.
        waiting.push([command, run])
        return run.prints(/Its request has the fingerprint/)
      }
      if (signOfLife(text)) await run.prints(signOfLife(text)).then(run.stop)
      if (waiting.length > 0 && text.includes('ca sign')) {
        const [earlier, { ended }] = waiting.pop()
        judge(command, scene, await run.ended)
        return judge(earlier, scene, await ended)
      }
      return judge(command, scene, await run.ended)
    })
  }
  assert.deepEqual(waiting, [], 'an agent is still waiting for its certificate')
}

const withoutScene = pages.filter(({ name, commands }) => !(name in scenes) && commands.length > 0)
for (const page of withoutScene) test(page.name, (t) => play(t, page))
for (const [name, setUp] of Object.entries(scenes)) test(name, (t) => play(t, pageNamed(name), setUp))

test('each reason for not running a command is still needed', () => {
  const texts = pages.flatMap(({ commands }) => commands.map(({ text }) => text))
  assert.deepEqual(
    notRun.filter(({ pattern }) => !texts.some((text) => pattern.test(text))),
    [],
  )
})

test('a command that could leave its scene is refused before it starts', () => {
  const host = new Host(new Fleet(), 'web01.example.com')
  const refused = [
    ['resource user alice ensure=absent', /change the machine/],
    ['apply -e code', /may reach/],
    ['apply --catalog saved.json', /may reach/],
    ['apply --prerun_command reboot', /may reach/],
    ['agent --server_list other.example.com', /may reach/],
    ['node list --database=postgresql://db.example.com/a', /plain words/],
    ['apply ../../../../site.pp', /leads out/],
    ['agent --test', /no server/],
  ]
  for (const [line, reason] of refused) assert.throws(() => host.argumentsOf(line.split(' ')), reason, line)
  assert.equal(host.argumentsOf(['apply', '/srv/repo'])[1], `${host.root}/srv/repo`)
})
