import type { WantedService } from '../../catalog/types/service.ts'
import type { Eventually } from '../contract.ts'

/** `fixed` is a unit that can be neither enabled nor disabled. */
export type BootState = 'true' | 'false' | 'mask' | 'fixed'

/** An init system. The commands that a resource gives for itself are dealt with before it is asked. */
export interface ServiceProvider {
  unsuitable(): string | undefined
  /** Tells it of a service that it will be asked about, so that it can ask about all at once. */
  expect?(service: WantedService): void
  isRunning(service: WantedService): Eventually<boolean>
  start(service: WantedService): Promise<void>
  stop(service: WantedService): Promise<void>
  /** The command that restarts it; without one it is stopped and started. */
  restartCommand?(service: WantedService): readonly string[] | undefined
  /** Called before a start or a restart, by whatever command. */
  makeReady?(service: WantedService, starting: boolean): Promise<void>
  readonly boot?: {
    state(service: WantedService): BootState
    set(service: WantedService, state: 'true' | 'false' | 'mask'): Promise<void>
  }
  names?(): readonly string[]
}
