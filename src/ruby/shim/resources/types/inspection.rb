# frozen_string_literal: true

module Bunraku
  module Resources
    # `Puppet::Resource.indirection`: reads resources from the machine, given `Type/title` or `Type`.
    module Inspection
      # These core types have no provider in Ruby to ask.
      READERS = { file: :read_file, user: :read_user, group: :read_group }.freeze

      class << self
        def find(key, _options = {})
          type, title = split(key)
          reader = READERS[type.name]
          return Puppet::Resource.new(type.name, title, parameters: send(reader, title)) if reader

          counterpart(type.new(name: title)).to_resource
        end

        # The resource to read in this one's place: the one that its type lists, or itself with every property.
        def counterpart(resource)
          listed(resource.class).find { |found| found.title == resource.title } ||
            resource.tap { resource.class.validproperties.each { |property| resource.newattr(property) } }
        end

        def search(key, _options = {})
          type, title = split(key)
          type.instances.select { |resource| title.to_s.empty? || resource.name == title }.map(&:to_resource)
        end

        private

        def split(key)
          name, title = key.to_s.split('/', 2)
          [Puppet::Type.type(name) || raise(Puppet::Error, "There is no resource type named #{name}"), title]
        end

        def read_file(path)
          stat = File.lstat(path)
          found = { ensure: stat.ftype.to_sym, owner: stat.uid, group: stat.gid,
                    mode: format('%04o', stat.mode & 0o7777) }
          stat.symlink? ? found.merge(target: File.readlink(path)) : found
        rescue Errno::ENOENT, Errno::ENOTDIR
          { ensure: :absent }
        end

        def read_user(name)
          user = Etc.getpwnam(name)
          { ensure: :present, uid: user.uid, gid: user.gid, comment: user.gecos, home: user.dir, shell: user.shell }
        rescue ArgumentError
          { ensure: :absent }
        end

        def read_group(name)
          { ensure: :present, gid: Etc.getgrnam(name).gid }
        rescue ArgumentError
          { ensure: :absent }
        end

        def listed(type)
          raise Puppet::Error, "Ruby code cannot read #{type.name} resources from the machine" if type.include?(StandIn)

          type.instances
        rescue Puppet::DevError
          []
        end
      end
    end
  end
end
