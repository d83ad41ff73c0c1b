# frozen_string_literal: true

require 'etc'

module Puppet
  module Util
    # Acting as another user or group.
    module SUIDManager
      class << self
        %i[uid euid gid egid groups].each { |query| define_method(query) { Process.public_send(query) } }

        def root?
          Process.uid.zero?
        end

        # Only root can become someone else; for others the block runs as it is.
        def asuser(user = nil, group = nil)
          return yield unless root? && (user || group)

          before = [Process.euid, Process.egid, Process.groups]
          begin
            change_privileges(user, group, false)
            yield
          ensure
            Process.euid, Process.egid, Process.groups = before
          end
        end

        # The groups go first, while there is still the right to change them.
        def change_privileges(user = nil, group = nil, permanently = false) # rubocop:disable Style/OptionalBooleanParameter
          uid = id_of(:uid, user) if user
          gid = group ? id_of(:gid, group) : uid && Etc.getpwuid(uid).gid
          return unless gid

          if Process.euid.zero?
            uid ? Process.initgroups(Etc.getpwuid(uid).name, gid) : Process.groups = [gid]
            Process.groups |= [Etc.getpwuid(uid).gid] if uid
          end
          permanently ? Process::GID.change_privilege(gid) : Process.egid = gid
          return unless uid

          permanently ? Process::UID.change_privilege(uid) : Process.euid = uid
        end

        private

        def id_of(kind, name)
          Puppet::Util.public_send(kind, name) or
            raise Puppet::Error, "There is no #{kind == :uid ? 'user' : 'group'} named #{name}"
        end
      end
    end
  end
end
