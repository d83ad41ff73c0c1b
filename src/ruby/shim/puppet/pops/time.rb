# frozen_string_literal: true

module Puppet
  module Pops
    # Timestamps and timespans, as counts of nanoseconds.
    module Time
      NSECS_PER_SEC = 1_000_000_000

      # What the two have in common. Parsing and formatting are the other side's.
      class TimeData
        include Comparable

        attr_reader :nsecs

        def self.kind
          name[/\w+\z/]
        end

        def self.parse(text, *format)
          Types::TypeParser.singleton.parse(kind).create(text, *format)
        end

        def initialize(nsecs)
          @nsecs = nsecs
        end

        def <=>(other)
          nsecs <=> nanoseconds_of(other) if other.is_a?(Numeric) || other.instance_of?(self.class)
        end

        def eql?(other)
          other.instance_of?(self.class) && other.nsecs == nsecs
        end

        def hash
          nsecs.hash
        end

        def +(other)
          (other.is_a?(Timestamp) ? Timestamp : self.class).new(nsecs + nanoseconds_of(other))
        end

        def -(other)
          (other.is_a?(Timestamp) ? Timespan : self.class).new(nsecs - nanoseconds_of(other))
        end

        def to_r
          Rational(nsecs, NSECS_PER_SEC)
        end

        def to_f
          to_r.to_f
        end

        def to_i
          to_r.floor
        end

        def format(*format)
          Bunraku::Session.call_outside(Parser::Compiler.topscope, 'strftime', [self, *format])
        end

        def to_legacy
          to_s
        end

        def to_wire
          [:New, self.class.kind, exact_text]
        end

        private

        def nanoseconds_of(other)
          other.is_a?(TimeData) ? other.nsecs : (other * NSECS_PER_SEC).to_i
        end
      end

      # A moment.
      class Timestamp < TimeData
        def self.from_text(text)
          *fields, nsecs = text.scan(/\A-?\d+|\d+/).map(&:to_i)
          new((::Time.utc(*fields).to_i * NSECS_PER_SEC) + nsecs)
        end

        def self.from_time(time)
          new((time.to_r * NSECS_PER_SEC).to_i)
        end

        def self.now
          from_time(::Time.now)
        end

        def to_time
          ::Time.at(to_r).utc
        end

        def to_s
          to_time.strftime('%FT%T.%N UTC')
        end
        alias exact_text to_s
      end

      # A length of time.
      class Timespan < TimeData
        UNITS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 }.freeze

        def self.from_text(text)
          seconds = text.scan(/[\d.]+/).zip(UNITS.values).sum { |count, unit| count.to_r * unit }
          new((seconds * NSECS_PER_SEC).to_i * (text.start_with?('-') ? -1 : 1))
        end

        UNITS.each { |name, seconds| define_method(:"total_#{name}") { nsecs / (seconds * NSECS_PER_SEC) } }
        { hours: 24, minutes: 60, seconds: 60, milliseconds: 1000, nanoseconds: NSECS_PER_SEC }.each do |name, base|
          define_method(name) { public_send(:"total_#{name}") % base }
        end
        alias days total_days
        alias total_nanoseconds nsecs

        def total_milliseconds
          nsecs / 1_000_000
        end

        def *(other)
          Timespan.new((nsecs * other).to_i)
        end

        def /(other)
          other.is_a?(Timespan) ? nsecs.fdiv(other.nsecs) : Timespan.new((nsecs / other).to_i)
        end

        def -@
          Timespan.new(-nsecs)
        end

        def to_s
          Bunraku::Bridge.call('value.text', self)
        end

        # Puppet's own text for a span does not always read back as the same span.
        def exact_text
          return "-#{(-self).exact_text}" if nsecs.negative?

          Kernel.format('%<days>d-%<hours>02d:%<minutes>02d:%<seconds>02d.%<nanoseconds>09d',
                        days: days, hours: hours, minutes: minutes, seconds: seconds, nanoseconds: nanoseconds)
        end
      end
    end
  end
end
