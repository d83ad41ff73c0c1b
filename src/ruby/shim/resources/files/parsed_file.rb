# frozen_string_literal: true

module Puppet
  class Provider
    # The base of providers whose resources are lines of a file. An instance's `property_hash` is its line's record.
    class ParsedFile < Provider
      extend Puppet::Util::FileParsing

      class << self
        attr_accessor :default_target, :target, :raise_prefetch_errors

        def filetype
          @filetype ||= Puppet::Util::FileType.filetype(:flat)
        end

        def filetype=(kind)
          @filetype = kind.is_a?(Class) ? kind : Puppet::Util::FileType.filetype(kind.to_sym)
          raise ArgumentError, "Unknown file type #{kind}" unless @filetype
        end

        def header
          "# HEADER: bunraku last wrote this file at #{Time.now}.\n" \
            "# HEADER: Entries that it manages are put back if they are edited;\n" \
            "# HEADER: all others are kept.\n"
        end

        # Hooks for providers to override.
        def default_mode; end
        def native_header_regex; end

        def drop_native_header
          false
        end

        def initvars
          super
          clear
          mk_resource_methods if resource_type
        end

        def clear
          @records = []
          @target_objects = {}
          @modified = []
          @unreadable = {}
          @backed_up = []
        end

        # An attribute that is no field of the line is taken to be as wanted.
        def mk_resource_methods
          ((resource_type.validproperties | resource_type.parameters) - [:name]).each do |attribute|
            define_method(attribute) do
              @property_hash[attribute] ||
                (self.class.valid_attr?(self.class.name, attribute) ? :absent : @resource&.should(attribute))
            end
            define_method("#{attribute}=") do |value|
              mark_target_modified
              @property_hash[attribute] = value
            end
          end
        end

        def instances
          prefetch_all_targets(nil).filter_map { |record| new(record) unless skip_record?(record) }
        end

        def prefetch(resources = nil)
          @records = prefetch_all_targets(resources)
          match_providers_with_resources(resources)
        end

        def prefetch_all_targets(resources)
          targets(resources).flat_map { |target| prefetch_target(target) }
        end

        def prefetch_target(target)
          records = readable_records(target)
          records.each { |record| record.merge!(on_disk: true, target: target, ensure: :present) }
          respond_to?(:prefetch_hook) ? prefetch_hook(records) : records
        end

        def match_providers_with_resources(resources)
          return unless resources

          unclaimed = resources.dup
          @records.reject { |record| skip_record?(record) }.each do |record|
            resource = resource_for_record(record, resources) || claim(record, unclaimed)
            resource.provider = new(record) if resource
          end
        end

        def resource_for_record(record, resources)
          resources[record[:name]] if record[:name]
        end

        def retrieve(target)
          text = target_object(target).read
          text.nil? || text.empty? ? [] : parse(text)
        rescue Puppet::Error => e
          raise e.exception("#{target}: #{e.message}")
        end

        def targets(resources = nil)
          raise Puppet::DevError, "The provider #{name} needs a default_target" unless default_target

          [default_target, *@target_objects.keys, *resources&.each_value&.map { |one| one.value(:target) }].compact.uniq
        end

        def target_object(target)
          @target_objects[target] ||= default_mode ? filetype.new(target, default_mode) : filetype.new(target)
        end

        def target_records(target)
          @records.select { |record| record[:target] == target }
        end

        def record?(name)
          @records.find { |record| record[:name] == name }
        end

        def skip_record?(record)
          record_type(record[:record_type]).text?
        end

        def modified(target)
          @modified |= [target]
        end

        def flush(record)
          added = !record[:on_disk]
          @records << record.merge!(on_disk: true) if added
          pending = @modified.sort_by(&:to_s)
          @modified = []
          pending.each { |target| flush_target(target) }
        rescue StandardError
          # A record that cannot be written must not fail those that follow it in the same file.
          @records.pop if added
          raise
        end

        def flush_target(target)
          raise Puppet::Error, "#{target} was left alone: #{@unreadable[target].message}" if @unreadable[target]

          backup_target(target)
          target_object(target).write(to_file(target_records(target).reject { |record| record[:ensure] == :absent }))
        end

        def backup_target(target)
          return if @backed_up.include?(target) || !target_object(target).respond_to?(:backup)

          @backed_up << target
          target_object(target).backup
        end

        # A header that the file's own program put there stays first, or is dropped.
        def to_file(records)
          text = super
          native = native_header_regex&.match(text.valid_encoding? ? text : '')
          return header + text unless native

          "#{native[0] unless drop_native_header}#{header}#{native.pre_match}#{native.post_match}"
        end

        private

        def readable_records(target)
          @unreadable.delete(target)
          retrieve(target)
        rescue Puppet::Util::FileType::FileReadError, SystemCallError => e
          Puppet.err("Could not read #{target} for the #{resource_type.name} provider #{name}: #{e.message}")
          @unreadable[target] = e
          []
        end

        # Lets the provider's `match` pair a record that has no name with a resource.
        def claim(record, unclaimed)
          resource = match(record, unclaimed) if respond_to?(:match)
          return unless resource

          unclaimed.delete(resource.title)
          record[:name] = resource[:name]
          resource
        end

        def inherited(provider)
          super
          provider.clear
        end
      end

      attr_accessor :property_hash

      def initialize(subject = nil)
        super
        return unless @property_hash.empty?

        @property_hash = (resource && self.class.record?(resource[:name])) ||
                         { record_type: self.class.name, ensure: :absent }
      end

      def exists?
        ![nil, :absent].include?(@property_hash[:ensure])
      end

      def create
        @resource.class.validproperties.each do |property|
          wanted = @resource.should(property)
          @property_hash[property] = wanted if wanted
        end
        mark_target_modified
      end

      def destroy
        self.ensure = :absent
      end

      def flush
        @property_hash[:target] ||= @resource.should(:target) || self.class.default_target
        self.class.modified(@property_hash[:target])
        @resource.class.key_attributes.each { |key| @property_hash[key] ||= @resource[key] }
        self.class.flush(@property_hash)
      end

      private

      # A record that moves leaves one file and enters another.
      def mark_target_modified
        [@resource&.should(:target), @property_hash[:target]].each do |target|
          self.class.modified(target) if target && target != :absent
        end
      end
    end
  end
end
