# frozen_string_literal: true

module Puppet
  module Util
    # INI files, read and written back with their comments.
    module IniConfig
      class IniParseError < Puppet::Error; end

      # One `[section]`. Its entries are `[key, value]` pairs, and lines that are kept as they are.
      class Section
        attr_reader :name, :file, :entries
        attr_writer :destroy

        def initialize(name, file)
          @name = name
          @file = file
          @entries = []
          @dirty = @destroy = false
        end

        def [](key)
          entries.grep(Array).assoc(key.to_s)&.last
        end

        def []=(key, value)
          entry = entries.grep(Array).assoc(key.to_s)
          entry ? entry[1] = value : entries << [key.to_s, value]
          mark_dirty
        end

        def add_line(line)
          entries << line
        end

        def destroy?
          @destroy
        end

        def dirty?
          @dirty || @destroy
        end

        def mark_dirty
          @dirty = true
        end

        def mark_clean
          @dirty = false
        end

        def format
          return '' if destroy?

          lines = entries.map { |entry| entry.is_a?(Array) ? ("#{entry.join('=')}\n" unless entry.last.nil?) : entry }
          "[#{name}]\n#{lines.join}"
        end
      end

      # One file: its opening comments, then its sections.
      class PhysicalFile
        attr_reader :contents, :filetype
        attr_accessor :destroy_empty, :file_collection

        def initialize(file, options = {})
          @file = file
          @contents = []
          @filetype = FileType.filetype(:flat).new(file, 0o644)
          @destroy_empty = options[:destroy_empty]
        end

        def read
          parse(filetype.read)
        end

        def parse(text)
          @section = @key = nil
          text.scrub.delete_prefix("\uFEFF").each_line.with_index(1) do |line, number|
            take(line) or raise IniParseError, "Could not parse #{@file}:#{number}"
          end
        end

        def sections
          contents.grep(Section)
        end

        def get_section(name)
          sections.find { |section| section.name == name }
        end

        def add_section(name)
          if get_section(name) || file_collection&.include?(name)
            raise IniParseError,
                  "#{@file} defines [#{name}] again"
          end

          Section.new(name, @file).tap { |section| contents << section }
        end

        def format
          contents.map { |part| part.is_a?(Section) ? part.format : part }.join
        end

        def store
          if destroy_empty && sections.all?(&:destroy?)
            filetype.remove
          elsif sections.any?(&:dirty?)
            filetype.write(format)
          end
          sections.each(&:mark_clean)
        end

        private

        # Nil for a line that means nothing here.
        def take(line)
          if line.match?(/\A(\s*\z|[#;]|rem\s)/i)
            (@section&.entries || contents) << line
          elsif @key && line.match?(/\A[ \t]/)
            @section[@key] += "\n#{line.chomp}"
          elsif (header = line[/\A\[([^\]]+)\]/, 1])
            @key = nil
            @section = add_section(header)
          elsif @section && (setting = /\A\s*([^\s=]+)\s*=\s*(.*?)\r?$/.match(line))
            @section[@key = setting[1]] = setting[2]
          end&.tap { @section&.mark_clean }
        end
      end

      # Several files whose sections are looked up as one.
      class FileCollection
        attr_reader :files

        def initialize
          @files = {}
        end

        def read(file)
          files.delete(file)
          physical(file).read
        end

        def store
          files.each_value(&:store)
        end

        def each_section(&block)
          files.values.flat_map(&:sections).each(&block)
        end

        def each_file(&block)
          files.each_key(&block)
        end

        def get_section(name)
          each_section.find { |section| section.name == name }
        end
        alias [] get_section

        def include?(name)
          !get_section(name).nil?
        end

        def add_section(name, file)
          physical(file).add_section(name).tap(&:mark_dirty)
        end

        private

        def physical(file)
          files[file] ||= PhysicalFile.new(file).tap { |made| made.file_collection = self }
        end
      end

      File = FileCollection
    end
  end
end
