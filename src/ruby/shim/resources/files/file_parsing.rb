# frozen_string_literal: true

module Puppet
  module Util
    # The class methods with which a provider declares the kinds of line in a file, and reads and writes them.
    module FileParsing
      # One kind of line. A provider may replace `process`, `post_parse`, `pre_gen` and `to_line` on it.
      class FileRecord
        HOOKS = %i[post_parse pre_gen to_line].freeze

        attr_accessor :name, :type, :match, :absent, :separator, :joiner, :rts, :rollup, :block_eval
        attr_reader :fields, :optional

        def initialize(type, name, options, &block)
          @type = type
          @name = name.to_sym
          @absent = ''
          @separator = /\s+/
          @joiner = ' '
          @optional = []
          options.each do |option, value|
            HOOKS.include?(option) ? define_singleton_method(option, &value) : public_send("#{option}=", value)
          end
          return unless block

          block_eval == :instance ? instance_eval(&block) : define_singleton_method(:process, &block)
        end

        def fields=(names)
          @fields = names.map(&:to_sym)
        end

        def optional=(names)
          @optional = names.map(&:to_sym)
        end

        def text?
          type == :text
        end

        # The record that a line holds, or nil if the line is of another kind.
        def read(line)
          record = text? ? ({ line: line } if line.match?(match)) : fields_in(line)
          return unless record

          record[:record_type] = name
          post_parse(record) if respond_to?(:post_parse)
          record
        end

        def write(record)
          record = record.dup.tap { |copy| pre_gen(copy) } if respond_to?(:pre_gen)
          return record[:line] if text?
          return to_line(record) if respond_to?(:to_line)

          if rts
            join(record).sub(rts == true ? /\s+$/ : rts, '')
          else
            join(record)
          end
        end

        def join(record)
          fields.map do |field|
            value = record[field]
            next value.to_s unless [nil, :absent, [:absent]].include?(value)
            raise ArgumentError, "The field '#{field}' is required" unless optional.include?(field)

            absent
          end.compact.join(joiner)
        end

        private

        def fields_in(line)
          return process(line.dup) if respond_to?(:process)
          return split(line) unless match

          found = match.match(line) or return
          fields.zip(found.captures).to_h { |field, text| [field, text == absent ? :absent : text] }
        end

        # What is left over belongs to the last field.
        def split(line)
          parts = line.split(separator == ' ' ? / / : separator)
          parts[(fields.size - 1)..] = parts.drop(fields.size - 1).join(joiner) if parts.size > fields.size
          fields.zip(parts).to_h { |field, text| [field, text.nil? || text == absent ? :absent : text] }
        end
      end

      attr_writer :line_separator, :trailing_separator

      def text_line(name, options, &block)
        raise ArgumentError, "The text line #{name} needs a pattern to match" unless options[:match]

        record_types[name.to_sym] = FileRecord.new(:text, name, options, &block)
      end

      def record_line(name, options, &block)
        raise ArgumentError, "The record line #{name} needs a list of fields" unless options[:fields]

        record_types[name.to_sym] = FileRecord.new(:record, name, options, &block)
      end

      def clear_records
        record_types.clear
      end

      def line_separator
        @line_separator || "\n"
      end

      def trailing_separator
        @trailing_separator != false
      end

      def lines(text)
        text.split(line_separator)
      end

      # Bytes that are not UTF-8, as in an old comment, are kept as they are.
      def parse(text)
        lines(text.valid_encoding? ? text : text.b).each_with_index.map do |line, index|
          unicode = line.dup.force_encoding(Encoding::UTF_8)
          parse_line(unicode.valid_encoding? ? unicode : line) or
            raise Puppet::Error, "Could not parse line #{index + 1}: #{line.inspect}"
        end
      end

      def parse_line(line)
        record_types.each_value do |kind|
          record = kind.read(line)
          return record if record
        end
        nil
      end

      def to_line(record)
        kind = record_type(record[:record_type]) or raise ArgumentError, "Unknown record type #{record[:record_type]}"
        kind.write(record)
      end

      def to_file(records)
        text = records.map { |record| to_line(record).to_s.b }.join(line_separator).force_encoding(Encoding::UTF_8)
        trailing_separator ? text + line_separator : text
      end

      def fields(name)
        record_type(name)&.fields&.dup
      end

      def record_type(name)
        record_types[name&.to_sym]
      end

      def records?
        !record_types.empty?
      end

      def valid_attr?(name, attribute)
        attribute.to_sym == :ensure || fields(name).to_a.include?(attribute.to_sym)
      end

      def record_types
        @record_types ||= {}
      end
    end
  end
end
